import { defineConfig } from "vitest/config";
import { provideChromium } from "./scripts/chromium.mjs";
import { provideBubblewrap, provideSshServer } from "./scripts/shell-programs.mjs";
import { provideTestPrograms } from "./scripts/test-programs.mjs";
import { providePostgres } from "./scripts/throwaway-postgres.mjs";
import { FROM_COPY } from "./test/support/compile.ts";

/** The gate's contract, which holds on every back end. See test/support/backends.ts. */
const CONTRACT = ["test/contract/*.test.ts"];
/** What holds on both databases. */
const STORED = [
  "test/notify/{webhooks,outbox,processes}.test.ts",
  "test/server/{admin,inbox,sight,sign-in,sso}.test.ts",
  "test/stored/*.test.ts",
  "test/proof/*.test.ts",
];
/** `npm test` runs all of the above on SQLite, and on the other back ends these races, replays and restarts. */
const CONTRACT_RACES = ["test/contract/{claiming,processes,rejoining,replay,stale-attempts,waiting}.test.ts"];
const STORED_RACES = [
  "test/notify/processes.test.ts",
  "test/stored/{audit-chain,budgets,erase,formats,quorum-races,values}.test.ts",
  "test/proof/crashes.test.ts",
];
const POSTGRES_ONLY = ["test/postgres/*.test.ts"];
const ADAPTERS = ["test/adapters/frameworks.test.ts"];
const BROWSER = ["test/web/browser/*.test.ts"];
/** A browser's tab costs a second. The other files visit the same views. */
const BROWSER_IN_DEPTH = ["test/web/browser/{live,queue,truth,views}.test.ts"];
const SLOW = ["test/slow/*.test.ts"];
/** `npm run test:slow` runs these again, with more cases. See test/support/runs.ts. */
const GENERATED = ["test/footprint/real-*.test.ts", "test/policy/{import,laws}.test.ts"];

const hasPostgres =
  process.env.HOLDPOINT_TEST_POSTGRES ||
  providePostgres("the PostgreSQL suites", ", or set HOLDPOINT_TEST_POSTGRES to a database's URL");
const withPostgres = { globalSetup: hasPostgres ? ["test/support/postgres-setup.ts"] : [] };
const chromium = provideChromium();
const skipped = [
  ...(provideBubblewrap() ? [] : ["test/shell/sandbox-*.test.ts"]),
  ...(provideSshServer() ? [] : ["test/shell/ssh.test.ts"]),
];
provideTestPrograms();

const SETTINGS = {
  ...FROM_COPY,
  // Tests wait on conditions. These only end one that hangs, so they are generous.
  testTimeout: 90_000,
  hookTimeout: 240_000,
  expect: { poll: { timeout: 60_000, interval: 20 } },
  // Most of a test's time is spent waiting on other processes, so even a small machine has room for these.
  maxWorkers: 4,
  // Loading the source anew for each file took a sixth of the run. So a test must undo what it does to its process.
  isolate: false,
  // Tests provoke these warnings on purpose. A worker ends before V8's optimiser or threads can repay their cost.
  execArgv: ["--disable-warning=HoldpointWarning", "--single-threaded", "--no-opt"],
  // Each project would otherwise transform the tests again.
  experimental: { fsModuleCache: true },
  unstubEnvs: true,
  restoreMocks: true,
  // Reading extra certificates triples the time in which Node starts, and only npm goes beyond loopback.
  env: { NODE_EXTRA_CA_CERTS: "", HOLDPOINT_TEST_CERTS_FOR_NPM: process.env.NODE_EXTRA_CA_CERTS ?? "" },
};

const project = (name, include, settings = {}) => ({ test: { ...SETTINGS, name, include, ...settings } });
const http = { provide: { backend: "http" } };
const postgres = { provide: { backend: "postgres" }, ...withPostgres };
const browser = { provide: { chromium }, testTimeout: 240_000 };

export default defineConfig({
  test: {
    globalSetup: ["test/support/compile.ts", "test/support/bundle/setup.ts"],
    // Only failures and totals, and on a terminal the progress.
    reporters: [process.stdout.isTTY ? "dot" : "minimal"],
    silent: "passed-only",
    projects: [
      project("main", ["test/**/*.test.ts"], {
        exclude: [CONTRACT, STORED, POSTGRES_ONLY, ADAPTERS, BROWSER, SLOW, skipped].flat(),
      }),
      // LangChain keeps its checkpoints in PostgreSQL where there is one.
      project("adapters", ADAPTERS, withPostgres),
      project("sqlite", [...CONTRACT, ...STORED], { provide: { backend: "sqlite" } }),
      project("http", CONTRACT_RACES, http),
      hasPostgres && project("postgres", [...CONTRACT_RACES, ...STORED_RACES, ...POSTGRES_ONLY], postgres),
      chromium && project("browser", BROWSER, { ...browser, exclude: BROWSER_IN_DEPTH }),

      // `npm run test:slow` runs these, and `npm test` those above.
      project("slow", [...SLOW, ...GENERATED, ...ADAPTERS], { provide: { slow: true }, ...withPostgres }),
      project("slow-http", CONTRACT, { ...http, exclude: CONTRACT_RACES }),
      hasPostgres &&
        project("slow-postgres", [...CONTRACT, ...STORED], {
          ...postgres,
          exclude: [...CONTRACT_RACES, ...STORED_RACES],
        }),
      chromium && project("slow-browser", BROWSER_IN_DEPTH, browser),
    ].filter(Boolean),
  },
});
