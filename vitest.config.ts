import { defineConfig } from "vitest/config";
import { provideChromium } from "./scripts/chromium.mjs";
import { provideBubblewrap, provideSshServer } from "./scripts/shell-programs.mjs";
import { providePostgres } from "./scripts/throwaway-postgres.mjs";

/** The contract suite runs once for each of these. See test/support/backends.ts. */
const BACKENDS = ["sqlite", "http"];
/** And these once for each database. */
const STORED = [
  "test/notify/{webhooks,outbox,processes}.test.ts",
  "test/server/{admin,inbox,sight,sign-in,sso}.test.ts",
  "test/stored/*.test.ts",
  "test/proof/*.test.ts",
];
const POSTGRES_ONLY = ["test/postgres/*.test.ts"];
const ADAPTERS = ["test/adapters/frameworks.test.ts"];

const hasPostgres =
  process.env.HOLDPOINT_TEST_POSTGRES ||
  providePostgres("the PostgreSQL suites", ", or set HOLDPOINT_TEST_POSTGRES to a database's URL");
const postgres = {
  name: "postgres",
  include: ["test/contract/*.test.ts", ...STORED, ...POSTGRES_ONLY],
  provide: { backend: "postgres" },
  globalSetup: "test/support/postgres-setup.ts",
};
const chromium = provideChromium();
const browser = {
  name: "browser",
  include: ["test/web/browser/*.test.ts"],
  provide: { chromium },
  testTimeout: 240_000,
};
const skipped = [
  ...(provideBubblewrap() ? [] : ["test/shell/sandbox-*.test.ts"]),
  ...(provideSshServer() ? [] : ["test/shell/ssh.test.ts"]),
];

export default defineConfig({
  test: {
    // Tests wait on conditions. These only end one that hangs, so they are generous.
    testTimeout: 90_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 20 } },
    // Most of a test's time is spent waiting on other processes, so even a small machine has room for these.
    maxWorkers: 3,
    // Loading the source anew for each file took a sixth of the run. So a test must undo what it does to its process.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // Reading extra certificates triples the time in which Node starts, and only npm goes beyond loopback.
    env: { NODE_EXTRA_CA_CERTS: "", HOLDPOINT_TEST_CERTS_FOR_NPM: process.env.NODE_EXTRA_CA_CERTS ?? "" },
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: [...postgres.include, ...browser.include, ...skipped, ...ADAPTERS],
        },
      },
      // LangChain keeps its checkpoints in PostgreSQL where there is one.
      {
        extends: true,
        test: { name: "adapters", include: ADAPTERS, globalSetup: hasPostgres ? postgres.globalSetup : [] },
      },
      ...BACKENDS.map((backend) => ({
        extends: true,
        test: {
          name: backend,
          include: ["test/contract/*.test.ts", ...(backend === "sqlite" ? STORED : [])],
          provide: { backend },
        },
      })),
      ...(hasPostgres ? [{ extends: true, test: postgres }] : []),
      ...(chromium ? [{ extends: true, test: browser }] : []),
    ],
  },
});
