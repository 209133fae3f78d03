import fc from "fast-check";
import { expect, test } from "vitest";
import { newId } from "../../src/core/ids.js";
import { LEASE_MS, ReferenceTotals } from "./reference-model.js";
import { openStage, submissionOf } from "./stage.js";

const [MAX, PER_MS] = [250, 600];
const BUDGET = { name: "b", tool: "note", sum: "args.amount", by: "run.thread", max: MAX, per: `${PER_MS}ms` };

const operation = fc.record({
  kind: fc.noBias(fc.constantFrom("spend", "spend", "spend", "spend", "wait", "wait", "reset")),
  amount: fc.constantFrom(50, 100, 150, 251),
  cause: fc.constantFrom("returned", "returned", "threw", "interrupted"),
  ms: fc.constantFrom(1, PER_MS / 2, PER_MS - 1, PER_MS),
  twice: fc.boolean(),
});

test("random calls, lapses of time and resets leave a rolling total where they leave the reference model", async () => {
  const stage = await openStage({ mode: "open", budgets: { ...BUDGET, over: "deny" } });
  const { ledger, inbox } = stage;
  const reached = new Set();

  async function spend(thread, amount, cause) {
    const submission = submissionOf(["note"], thread, amount);
    const { id: round, calls } = await ledger.submit({ ...submission, operation: newId() });
    const [{ id: call, fingerprint, tool, status }] = calls;
    if (status === "blocked") return false;
    const token = newId();
    await ledger.claim({ round, call, fingerprint, tool, token, leaseMs: LEASE_MS, waiter: "" });
    await ledger.settle({ round, call, token, ending: { cause }, deliver: true });
    return true;
  }

  const property = fc.asyncProperty(fc.array(operation, { maxLength: 14, size: "max" }), async (steps) => {
    const [thread, model] = [newId(), new ReferenceTotals(MAX, PER_MS)];
    for (const { kind, amount, cause, ms, twice } of steps) {
      stage.twice = twice;
      if (kind === "wait") stage.now += ms;
      else if (kind === "spend") {
        const ran = await spend(thread, amount, cause);
        expect(ran).toBe(model.spend(amount, cause, stage.now));
        reached.add(`${ran} ${amount}`);
      } else if (model.used(stage.now) > 0) {
        await inbox.resetBudget({ name: "b", for: thread }, { by: "ana" });
        model.reset();
        reached.add("reset");
      }
      expect(await stage.used("b", thread)).toBe(model.used(stage.now));
    }
  });
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.HOLDPOINT_TEST_RUNS ?? 30) });
  expect([...reached]).toEqual(expect.arrayContaining(["true 150", "false 150", "false 251", "reset"]));
});
