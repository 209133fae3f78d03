export default {
  cacheDir: "/tmp/vite",
  test: {
    include: ["test/hosts/*.host.ts"],
    testTimeout: 240_000,
    expect: { poll: { timeout: 120_000, interval: 100 } },
    maxWorkers: 2,
    cache: false,
  },
};
