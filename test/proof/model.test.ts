import fc from "fast-check";
import { expect, test } from "vitest";
import { newId } from "../../src/core/ids.js";
import { append, entries } from "./journal.mjs";
import { BUDGET_MAX, EXPIRES_IN_MS, LEASE_MS, ReferenceRound, TOOLS } from "./reference-model.js";
import { openStage, submissionOf } from "./stage.js";

const expiresIn = `${EXPIRES_IN_MS}ms`;
const POLICY = {
  allow: ["note"],
  ask: ["pay", "transfer", "put"].map((tool) => ({ tool, expiresIn })),
  budgets: { name: "b", tool: "*", sum: "args.amount", by: "run.thread", max: BUDGET_MAX, expiresIn },
};
const RUNS = Number(process.env.HOLDPOINT_TEST_RUNS ?? 120);

const WEIGHTS = {
  claim: 9,
  settle: 5,
  decide: 5,
  wait: 5,
  resolve: 4,
  verify: 2,
  renew: 1,
  replay: 1,
  cancel: 0.25,
  pause: 1.5,
  unpause: 3,
};
const kinds = Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array(weight * 4).fill(kind));
/** `dice` choose the operation's details. With `twice`, each of its commits is sent again, as after a lost reply. */
const operation = fc.record({
  kind: fc.noBias(fc.constantFrom(...kinds)),
  dice: fc.noBias(fc.array(fc.nat(59), { minLength: 4, maxLength: 4 })),
  twice: fc.boolean(),
});
const tools = fc.array(fc.constantFrom(...Object.keys(TOOLS)), { minLength: 1, maxLength: 3 });
const roll = (choices, die) => choices[die % choices.length];
const codeOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error.code ?? Promise.reject(error),
  );

/** Each does one thing to both the ledger and the model, and checks that they answer alike. */
function operationsOn(stage, model, submission, first) {
  const { ledger, inbox } = stage;
  const round = first.id;
  const claims = [];
  const look = () => ledger.wait({ round, version: 0, waitMs: 0 });
  const choose = (likely, die) => (die % 5 > 0 && likely) || roll(model.calls, die);
  const idOf = (call) => first.calls[model.calls.indexOf(call)].id;
  const chooseClaim = (die) => (die % 2 ? claims.at(-1) : roll(claims, die / 2)) ?? {};
  return {
    look,
    async replay() {
      expect((await ledger.submit({ ...submission, operation: newId() })).id).toBe(round);
    },
    async decide([who, ...dice]) {
      if (!first.request) return;
      const { id, fingerprint, calls } = first.request;
      const by = roll(["ana", "bob"], who);
      const marks = calls.map((_, i) => roll(["approve", "approve", "approve", "edit", "deny"], dice[i]));
      const answers = marks.map((mark, i) => ({
        call: calls[i].id,
        ...(mark === "edit" ? { decision: "approve", args: { amount: 1 } } : { decision: mark }),
      }));
      expect(await codeOf(inbox.decide(id, { by, fingerprint, answers }))).toBe(model.decide(by, marks));
    },
    async claim([die]) {
      const call = choose(model.current, die);
      const { id, fingerprint, tool } = (await look()).calls[model.calls.indexOf(call)];
      const token = newId();
      const answer = await ledger.claim({ round, call: id, fingerprint, tool, token, leaseMs: LEASE_MS, waiter: "" });
      if (answer.granted) append(stage.effects, { id, ...answer.round.calls[model.calls.indexOf(call)].args });
      expect(answer.granted).toBe(model.claim(call, stage.now));
      if (answer.granted) claims.push({ call, token, attempt: call.attempts });
    },
    async renew([die]) {
      const { call, token, attempt } = chooseClaim(die);
      if (!call) return;
      expect(await ledger.renew({ round, holder: token, leaseMs: LEASE_MS })).toBe(
        model.renew(call, attempt, stage.now),
      );
    },
    async settle([die, how]) {
      const { call, token, attempt } = chooseClaim(die);
      if (!call) return;
      const cause = roll(["returned", "threw", "interrupted"], how);
      await ledger.settle({ round, call: idOf(call), token, ending: { cause }, deliver: false });
      model.settle(call, attempt, cause);
    },
    async verify([die, how]) {
      const [call, finding] = [choose(model.current, die), roll(["happened", "absent", "unsure"], how)];
      await ledger.verify({ round, call: idOf(call), attempt: call.attempts, finding });
      model.verify(call, finding);
    },
    async resolve([die, how]) {
      const call = choose(
        model.calls.find(({ status }) => status === "unknown"),
        die,
      );
      const outcome = roll(["happened", "absent", "retry", "retry"], how);
      const resolving = inbox.resolve(idOf(call), { by: "ana", outcome, attempt: call.attempts || undefined });
      expect(await codeOf(resolving)).toBe(model.resolve(call, outcome));
    },
    async cancel() {
      await ledger.cancelRound(round);
      model.cancel();
    },
    async pause([die]) {
      const owner = roll(["ana", "ana", "bob"], die);
      await inbox.pause({ owner }, { by: "ana" });
      model.paused ||= owner === "ana";
    },
    async unpause() {
      await inbox.unpause({ owner: "ana" }, { by: "ana" });
      model.paused = false;
    },
    async wait([die]) {
      stage.now += die < 4 ? EXPIRES_IN_MS : roll([LEASE_MS - 1, LEASE_MS, LEASE_MS], die);
      model.passTime(stage.now);
    },
  };
}

test("random operations leave the ledger, and the effects, where they leave the reference model", async () => {
  const stage = await openStage(POLICY);
  const reached = new Set();
  const essence = ({ status, attempts, amount, args }) => ({ status, attempts, amount: amount ?? args.amount });

  const property = fc.asyncProperty(
    tools,
    fc.array(operation, { maxLength: 30, size: "max" }),
    async (names, steps) => {
      const submission = submissionOf(names, newId());
      const first = await stage.ledger.submit({ ...submission, operation: newId() });
      const model = new ReferenceRound(names, stage.now);
      const operations = operationsOn(stage, model, submission, first);
      let idle = 0;
      for (const { kind, dice, twice } of steps) {
        // Once a round has no call left that can move, a few more operations show as much as many would.
        if (!model.current && model.calls.every(({ status }) => status !== "unknown") && ++idle > 4) break;
        stage.twice = twice;
        await operations[kind](dice);
        const { calls, request, paused } = await operations.look();
        expect([request?.status, calls.map(essence)]).toEqual([model.request, model.calls.map(essence)]);
        expect(await stage.used("b", submission.run.thread)).toBe(model.used);
        if (paused) reached.add("paused");
        if (model.used > BUDGET_MAX) reached.add("approved past the budget");
        for (const { status, attempts } of calls) reached.add(status).add(`attempt ${attempts}`);
      }
      await operations.unpause();
      const effects = first.calls.map(({ id }) => entries(stage.effects, id).map(({ amount }) => amount));
      expect(effects).toEqual(model.calls.map(({ attempts, amount }) => Array(attempts).fill(amount)));
    },
  );
  await fc.assert(property, { seed: 5, numRuns: RUNS });

  const states = [
    "waiting",
    "held",
    "ready",
    "running",
    "succeeded",
    "failed",
    "unknown",
    "denied",
    "expired",
    "cancelled",
  ];
  expect([...reached]).toEqual(expect.arrayContaining([...states, "attempt 2", "paused", "approved past the budget"]));
});
