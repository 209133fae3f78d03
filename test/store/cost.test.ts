// What keeps the cost of a call from growing with the history, or with the number of waiters. Nothing here is timed.
import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../src/store/sqlite/connection.js";
import { openOn, scratchStore } from "../support/stores.js";
import { lookup, refund } from "../support/world.js";

/** These hold only what is still open, or a row for each of the operator's settings. */
const SMALL =
  /\b(rounds_undelivered|rounds_due|requests_open|calls_unknown|destinations|pauses|sqlite_sequence|CONSTANT ROWS?|VALUES)\b/;

function watchStatements() {
  const spies = [vi.spyOn(Connection.prototype, "all"), vi.spyOn(Connection.prototype, "run")];
  onTestFinished(() => void vi.restoreAllMocks());
  return {
    connection: () => spies[0].mock.contexts.at(-1),
    seen: () => spies.flatMap((spy) => spy.mock.calls).filter(([sql]) => /^(SELECT|INSERT|UPDATE|DELETE)/.test(sql)),
  };
}

test("no statement in the life of a call, or behind the inbox, walks a table that grows", async () => {
  const { gate, inbox, run, step } = await openOn(scratchStore());
  const { connection, seen } = watchStatements();
  gate.on("*", () => {});
  const { request } = await step([lookup, refund]);
  await Promise.all([inbox.list(), inbox.unknown(), inbox.get(request.id), gate.resumable()]);
  await inbox.approve(request.id, { by: "ana", remember: true });
  await step([lookup, refund]);
  expect((await step([refund], "granted")).status).toBe("done");
  await Promise.all([inbox.events({ round: request.round }), inbox.list({ status: "all", idPrefix: request.id })]);
  await run.cancel();
  await gate.deleteThread({ owner: "ana", thread: "t" });

  const statements = seen();
  expect(statements.length).toBeGreaterThan(50);
  const walks = statements.flatMap(([sql, ...values]) =>
    connection()
      .all(`EXPLAIN QUERY PLAN ${sql}`, ...values)
      .filter(({ detail }) => detail.startsWith("SCAN") && !SMALL.test(detail))
      .map(({ detail }) => `${detail}: ${sql}`),
  );
  expect([...new Set(walks)]).toEqual([]);
});

test("a waiter reads nothing while it waits, however long, and whatever happens to other rounds", async () => {
  const { inbox, run, step, ran } = await openOn(scratchStore());
  const { id, request } = await step([refund]);
  const { seen } = watchStatements();
  const readsOfIt = () => seen().filter((statement) => statement.includes(id)).length;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const waiting = run.execute([refund], { key: "step" });
  while (vi.getTimerCount() === 0) await new Promise(setImmediate);

  const before = readsOfIt();
  await vi.advanceTimersByTimeAsync(3_600_000);
  await step([lookup], "another");
  expect(readsOfIt()).toBe(before);

  await inbox.approve(request.id, { by: "ana" });
  await waiting;
  expect(ran()).toEqual(["lookup", "refund"]);
  expect(readsOfIt()).toBeGreaterThan(before);
});
