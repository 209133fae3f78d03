import { defineConfig } from "vitest/config";

/** The contract suite runs once for each of these. See test/support/backends.ts. */
const BACKENDS = ["sqlite"];

export default defineConfig({
  test: {
    // Tests wait on conditions. These only end one that hangs, so they are generous.
    testTimeout: 90_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 20 } },
    // Most of a test's time is spent waiting on other processes, so even a small machine has room for these.
    maxWorkers: 3,
    projects: [
      { extends: true, test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/contract/**"] } },
      ...BACKENDS.map((backend) => ({
        extends: true,
        test: { name: backend, include: ["test/contract/*.test.ts"], provide: { backend } },
      })),
    ],
  },
});
