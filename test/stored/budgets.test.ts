import { expect, onTestFinished, test } from "vitest";
import { prune } from "../../src/ledger/upkeep/prune.js";
import { openStore } from "../../src/wiring/open-store.js";
import { everyRowIn, openOn, scratchStore, verified } from "../support/stores.js";
import { statuses } from "../support/world.js";

const policy = { mode: "open", budgets: { name: "once", tool: "refund", by: "args.order", max: 1, over: "deny" } };

test("totals outlive pruning and erasure with no argument in them, and pauses and resets are on the chain", async () => {
  const store = scratchStore();
  const { gate, inbox } = await openOn(store, { policy });
  const refund = async (owner, order) =>
    statuses(await gate.run({ owner, thread: "t" }).execute([{ tool: "refund", args: { order, amount: 1 } }]))[0];
  await refund("zelda", "ORDER-ERASED");
  await refund("bob", "ORDER-PRUNED");
  await gate.erase({ owner: "zelda" });
  const opened = await openStore(store);
  onTestFinished(() => opened.close());
  expect((await prune(opened, { olderThanMs: -1000, audit: true, by: "ana" })).rounds).toBe(1);
  expect(JSON.stringify(await everyRowIn(store))).not.toMatch(/ORDER-|zelda/);
  expect([await refund("cyd", "ORDER-ERASED"), await refund("cyd", "ORDER-PRUNED")]).toEqual(["blocked", "blocked"]);

  const before = await verified(store);
  await inbox.pause({}, { by: "ana" });
  await inbox.resetBudget({ name: "once", for: "ORDER-ERASED" }, { by: "ana" });
  await inbox.unpause({}, { by: "ana" });
  const after = await verified(store);
  expect([after.fault, after.events - before.events]).toEqual([undefined, 3]);
  expect(await refund("cyd", "ORDER-ERASED")).toBe("succeeded");
});
