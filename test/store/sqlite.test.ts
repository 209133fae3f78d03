import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { loadDriver } from "../../src/store/sqlite/driver.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { CLI, start } from "../support/processes.js";
import { scratchFolder } from "../support/scratch.js";
import { testTools } from "../support/tools.mjs";
import { codeOf, failureOf, lookup, refund } from "../support/world.js";

async function inDatabase(path, sql) {
  const database = new (await loadDriver()).DatabaseSync(path);
  database.exec(sql);
  database.close();
}

async function openGate(folder, store = join(folder, "store.db")) {
  const gate = await createGate({ store, policy: {}, tools: testTools(join(folder, "effects")) });
  onTestFinished(() => gate.close());
  return gate;
}

/** Puts at `path` a copy of a closed store that has one request. */
async function usedStore(path) {
  const original = join(scratchFolder(), "original.db");
  const gate = await createGate({ store: original, policy: {}, tools: testTools("") });
  await gate.run().execute([refund], { waitMs: 0 });
  await gate.close();
  copyFileSync(original, path);
}

test.each([
  ["some other file", (path) => writeFileSync(path, "my notes\n".repeat(100)), "store_corrupt", "not a database"],
  [
    "another program's database",
    (path) => inDatabase(path, "CREATE TABLE orders (id)"),
    "store_corrupt",
    "another program's",
  ],
  [
    "a store cut short",
    (path) => usedStore(path).then(() => writeFileSync(path, readFileSync(path).subarray(0, 6000))),
    "store_corrupt",
    "backup",
  ],
  [
    "a store from a newer version",
    (path) => usedStore(path).then(() => inDatabase(path, "PRAGMA user_version = 99")),
    "store_too_new",
    "format 99",
  ],
])("%s is refused by name, and left as it was", async (_, prepare, code, cause) => {
  const store = join(scratchFolder(), "store.db");
  await prepare(store);
  const before = readFileSync(store);
  expect(await failureOf(createGate({ store }))).toMatchObject({ code, message: expect.stringContaining(cause) });
  expect(readFileSync(store).equals(before)).toBe(true);
});

test("a closed store is one whole file, which can be copied", async () => {
  const folder = scratchFolder();
  await usedStore(join(folder, "store.db"));
  expect(await (await openGate(folder)).inbox.list()).toHaveLength(1);
});

test("a store that cannot be written is refused with its path", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "file"), "");
  for (const store of [folder, join(folder, "file", "store.db")]) {
    expect(await failureOf(createGate({ store }))).toMatchObject({
      code: "store_unavailable",
      message: expect.stringContaining(store),
    });
  }
});

test("a store that a newer version takes over while it is open runs nothing more", async () => {
  const folder = scratchFolder();
  const gate = await openGate(folder);
  await inDatabase(join(folder, "store.db"), "PRAGMA user_version = 99");
  expect(await codeOf(gate.run().execute([lookup]))).toBe("store_too_new");
  expect(existsSync(join(folder, "effects"))).toBe(false);
});

test("commits are synced to disk, and a failed write that shares one takes no other with it", async () => {
  const store = await openSqlite(join(scratchFolder(), "store.db"));
  onTestFinished(() => store.close());
  const pragmas = "SELECT synchronous, journal_mode FROM pragma_synchronous, pragma_journal_mode";
  expect(await store.read((tx) => tx.all(pragmas))).toMatchObject([{ synchronous: 2, journal_mode: "wal" }]);
  const write = (name) =>
    store.write(async (tx) => {
      await tx.run("INSERT INTO contents (scope, hash, data) VALUES ('', ?, '')", name);
      if (name === "b") throw new Error("refused");
    });
  await Promise.allSettled(["a", "b", "c"].map(write));
  expect(await store.read((tx) => tx.all("SELECT hash FROM contents ORDER BY hash"))).toMatchObject([
    { hash: "a" },
    { hash: "c" },
  ]);
});

test("processes that make one new store at once all succeed", async () => {
  const store = join(scratchFolder(), "new", "store.db");
  const starts = [1, 2, 3, 4].map(() => start(process.execPath, [CLI, "list", "--json", "--store", store]).ended);
  for (const ended of await Promise.all(starts)) expect(ended).toMatchObject({ code: 0, stdout: "[]\n", stderr: "" });
});

test("deleting a thread erases its secrets from the files", async () => {
  const folder = scratchFolder();
  const gate = await openGate(folder);
  const onDisk = () =>
    readdirSync(folder).filter(
      (name) => name.startsWith("store.db") && readFileSync(join(folder, name)).includes("sk-live-4242"),
    );
  const call = {
    tool: "call_api",
    args: { url: "https://api.example", token: "sk-live-4242", note: "x".repeat(20_000) },
  };
  const run = gate.run({ thread: "t" });
  const { request } = await run.execute([call], { key: "k", waitMs: 0, state: call });
  await gate.inbox.approve(request.id, { by: "ana", remember: true });
  await run.execute([call], { key: "k" });
  expect(onDisk()).not.toEqual([]);
  await gate.deleteThread({ thread: "t" });
  expect(onDisk()).toEqual([]);
});

test("an in-memory store works, and is one gate's alone", async () => {
  const folder = scratchFolder();
  const [first, second] = [await openGate(folder, ":memory:"), await openGate(folder, ":memory:")];
  await first.run().execute([refund], { waitMs: 0 });
  expect([(await first.inbox.list()).length, (await second.inbox.list()).length]).toEqual([1, 0]);
});
