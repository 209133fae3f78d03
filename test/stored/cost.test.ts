// What a call costs the store, counted and not timed.
import { expect, onTestFinished, test, vi } from "vitest";
import { Transactions } from "../../src/store/postgres/transactions.js";
import { TransactionQueue } from "../../src/store/sqlite/transactions.js";
import { database, openOn, rowsIn, scratchStore } from "../support/stores.js";
import { lookup, refund, statuses } from "../support/world.js";

/** The store's commits and selects from now on. Each is one statement on PostgreSQL. */
function watchStore() {
  const { prototype } = database === "postgres" ? Transactions : TransactionQueue;
  const [commits, selects] = [vi.spyOn(prototype, "commit"), vi.spyOn(prototype, "select")];
  const transactions = vi.spyOn(prototype, database === "postgres" ? "run" : "write");
  onTestFinished(() => void vi.restoreAllMocks());
  return {
    changes: () => commits.mock.calls.map(([change]) => change),
    selects: () => selects.mock.calls.map(([sql]) => sql),
    transactions: () => transactions.mock.calls.length,
  };
}

test("an allowed call takes two commits, and an approved one four, with no transaction of several statements", async () => {
  const { inbox, step } = await openOn(scratchStore());
  // A process's first round also looks whether its policy has changed.
  await step([], "first");
  const { changes, selects, transactions } = watchStore();
  expect(statuses(await step([lookup], "allowed"))).toEqual(["succeeded"]);
  expect(changes()).toHaveLength(2);
  // The second is needed only on PostgreSQL, if its clock was last read over a second ago.
  expect(selects().length).toBeLessThanOrEqual(2);
  await inbox.approve((await step([refund])).request.id, { by: "ana" });
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
  expect([changes().length, transactions()]).toEqual([2 + 4, 0]);
});

test("each of a round's large arguments and results is written once, and none is read back", async () => {
  const large = (mark) => `${mark}`.repeat(100_000);
  const changes = { post: { result: ({ text }) => `re: ${text}` } };
  const { step } = await openOn(scratchStore(), { policy: { mode: "open" }, changes });
  const watched = watchStore();
  await step([1, 2, 3, 4, 5, 6].map((mark) => ({ tool: "post", args: { text: large(mark), visibility: "public" } })));
  // The arguments, their copy in the audit trail, and the results.
  expect(JSON.stringify(watched.changes()).length).toBeLessThan(6 * 3 * 100_000 * 1.1);
  expect(watched.selects().filter((sql) => sql.includes("FROM contents"))).toEqual([]);
});

test("a thread stores each message once", async () => {
  const store = scratchStore();
  const { run, inbox } = await openOn(store);
  const messages = [];
  for (const turn of [1, 2, 3]) {
    messages.push({ role: "user", content: `words of turn ${turn}` }, { role: "assistant", content: "the same words" });
    await run.execute([refund], { messages, waitMs: 0 });
  }
  expect(await rowsIn(store, "SELECT hash FROM contents WHERE data LIKE '%words%'")).toHaveLength(4);
  expect((await inbox.list()).map((request) => request.messages)).toEqual([2, 4, 6].map((n) => messages.slice(0, n)));
});

test("every event of a call has its fingerprint, which an edit changes", async () => {
  const { inbox, step } = await openOn(scratchStore());
  await inbox.approve((await step([refund])).request.id, { by: "ana", args: { order: "A1", amount: 5 } });
  await step([refund]);
  const prints = (await inbox.events()).filter(({ call }) => call).map(({ fingerprint }) => fingerprint);
  const [before, after] = new Set(prints);
  expect(prints).toEqual([before, before, after, after, after, after]);
  expect(after).toMatch(/^[0-9a-f]{64}$/);
});
