// Attempts that outlive their claim, and a ledger that is slow or away at the worst moment.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HoldpointError, OutcomeUnknown } from "../../src/index.js";
import { wireGate } from "../../src/wiring/create-gate.js";
import { testTools } from "../support/tools.mjs";
import { failureOf, newWorld, refund, statuses } from "../support/world.js";

const policy = { mode: "open" };
const lost = () => Promise.reject(new OutcomeUnknown("No reply came."));

function deferred() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

/** An agent whose calls to the ledger go through `around`, by method. */
async function intercepted(world, around, { changes, ...options } = {}) {
  const tools = testTools(join(world.folder, "effects.jsonl"), changes);
  const { gate, dependencies } = await wireGate({ ...(await world.backend.connect({ policy, ...options })), tools });
  onTestFinished(() => gate.close({ graceMs: 0 }));
  for (const [method, wrap] of Object.entries(around)) {
    const real = dependencies.ledger[method].bind(dependencies.ledger);
    dependencies.ledger[method] = (input) => wrap(() => real(input));
  }
  return { gate, ledger: dependencies.ledger, step: (calls) => gate.run(world.place).execute(calls, { key: "step" }) };
}

const slowAnswer = (until) => async (real) => {
  const answer = await real();
  await until;
  return answer;
};

test("a process that hears of its claim after the lease has gone does not start the tool", async () => {
  const world = await newWorld();
  const thaw = deferred();
  const frozen = await intercepted(world, { submit: slowAnswer(thaw.promise) }, { leaseMs: 100 });
  const round = frozen.step([refund]);
  await expect.poll(() => world.inbox.unknown()).toHaveLength(1);
  await world.inbox.resolve((await world.inbox.unknown())[0].id, { by: "ana", outcome: "retry" });
  expect(statuses(await (await world.open({ policy })).step([refund]))).toEqual(["succeeded"]);
  thaw.resolve();
  expect(statuses(await round)).toEqual(["succeeded"]);
  expect(world.ran()).toEqual(["refund"]);
});

test("verify's 'absent' does not count while the tool is still at work", async () => {
  const world = await newWorld();
  const paid = deferred();
  const changes = { refund: { timeoutMs: 20, result: () => paid.promise, verify: () => "absent" } };
  const { step } = await world.open({ policy, changes });
  expect(statuses(await step([refund]))).toEqual(["unknown"]);
  paid.resolve("paid");
  await expect.poll(async () => (await step([refund])).results[0].resolution?.output).toBe("paid");
});

test("nor does another process's 'absent' count while the first is still at work", async () => {
  const world = await newWorld();
  const [paid, verifying] = [deferred(), deferred()];
  const changes = { refund: { timeoutMs: 20, result: () => paid.promise, verify: () => "absent" } };
  const first = await intercepted(world, { verify: (real) => verifying.promise.then(real) }, { changes });
  const round = first.step([refund]);
  await expect.poll(() => world.inbox.unknown()).toHaveLength(1);
  const [{ id: call, round: id }] = await world.inbox.unknown();
  const { ledger } = await intercepted(world, {});
  const view = await ledger.verify({ round: id, call, attempt: 1, finding: "absent" });
  expect([view.calls[0].status, await world.eventsOf("call.verified")]).toMatchObject([
    "unknown",
    [{ finding: "unsure" }],
  ]);
  verifying.resolve();
  expect(statuses(await round)).toEqual(["unknown"]);
  paid.resolve("paid");
  await expect.poll(() => world.eventsOf("call.succeeded")).toHaveLength(1);
});

test("verify's 'absent' counts once a tool that timed out has stopped", async () => {
  const world = await newWorld();
  const result = (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));
  const { step } = await world.open({ policy, changes: { refund: { timeoutMs: 20, result, verify: () => "absent" } } });
  expect(statuses(await step([refund]))).toEqual(["failed"]);
});

test.each([
  ["fails", () => Promise.reject(new Error("Already refunded."))],
  ["is interrupted", lost],
])("a first attempt's late success stands when the second %s", async (_, secondEnding) => {
  const world = await newWorld();
  const [first, second, settling] = [deferred(), deferred(), deferred()];
  const changes = (result) => ({ refund: { effect: "idempotent", retry: { backoffMs: 1 }, result } });
  // It cannot renew, so its lease runs out.
  const cutOff = await intercepted(
    world,
    { renew: async () => true, claim: (real) => (world.ran().length > 0 ? settling.promise.then(real) : real()) },
    { leaseMs: 1000, changes: changes(() => first.promise) },
  );
  const stale = cutOff.step([refund]);
  await expect.poll(() => world.ran()).toHaveLength(1);
  const { run } = await world.open({ policy, changes: changes(() => second.promise.then(secondEnding)) });
  const fresh = run.execute([refund], { key: "step" });
  await expect.poll(() => world.ran()).toHaveLength(2);
  first.resolve("paid");
  await expect.poll(() => world.eventsOf("call.late_result")).toHaveLength(1);
  second.resolve();
  settling.resolve();
  for (const round of [await stale, await fresh]) {
    expect(round.results).toMatchObject([{ status: "succeeded", output: "paid" }]);
  }
  expect(world.ran()).toHaveLength(2);
});

test("a retry that waits for approval does not run once the first attempt has reported success", async () => {
  const world = await newWorld();
  const paid = deferred();
  const changes = { refund: { timeoutMs: 20, result: () => paid.promise } };
  await (await world.open({ policy, changes })).step([refund]);
  await world.inbox.resolve((await world.inbox.unknown())[0].id, { by: "ana", outcome: "retry" });
  const { step } = await world.open({ run: { mode: "manual" }, policy });
  const { request } = await step([refund]);
  paid.resolve("paid");
  await expect.poll(() => world.eventsOf("call.late_result")).toHaveLength(1);
  await world.inbox.approve(request.id, { by: "ana" });
  expect((await step([refund])).results).toMatchObject([{ resolution: { status: "succeeded", output: "paid" } }]);
  expect(world.ran()).toEqual(["refund"]);
});

test("a retry that fails says that the attempt before it may have happened", async () => {
  const world = await newWorld();
  const result = (_, { attempt }) => (attempt === 1 ? lost() : Promise.reject(new Error("Declined.")));
  const changes = { refund: { effect: "idempotent", retry: { backoffMs: 1 }, result } };
  const { results } = await (await world.open({ policy, changes })).step([refund]);
  expect(results).toMatchObject([{ status: "failed", message: expect.stringContaining("may have happened") }]);
});

test("a retry asks a person if the tool has stopped calling itself idempotent", async () => {
  const world = await newWorld();
  const changes = { refund: { effect: "idempotent", retry: { backoffMs: 600_000 }, result: lost } };
  const before = await world.open({ policy, changes });
  const interrupted = before.step([refund]);
  await expect.poll(() => world.eventsOf("call.ready")).toHaveLength(2);
  await before.gate.close();
  await interrupted;
  const { request } = await (await world.open({ policy })).step([refund]);
  expect(request).toMatchObject({ status: "waiting", note: expect.stringContaining("may have happened") });
  expect(world.ran()).toEqual(["refund"]);
});

test("if a result cannot be stored, the error says that the tool ran, and the result is stored later", async () => {
  const world = await newWorld();
  let away = true;
  const settle = (real) => (away ? Promise.reject(new HoldpointError("store_unavailable", "It is away.")) : real());
  const { gate, step } = await intercepted(world, { settle }, { leaseMs: 1000 });
  const { code, message, details } = await failureOf(step([refund]));
  expect([code, details.started.length]).toEqual(["store_unavailable", 1]);
  expect(message).toContain("already started refund");
  away = false;
  await expect.poll(() => world.eventsOf("call.succeeded")).toHaveLength(1);
  expect((await gate.resume(details.round)).results).toMatchObject([{ status: "succeeded", output: "done" }]);
  expect(world.ran()).toEqual(["refund"]);
});

test("cancelling a round stops a verify that hangs, and the call stays unknown", async () => {
  const world = await newWorld();
  const cancel = new AbortController();
  const verify = (_, { signal }) =>
    new Promise((_, reject) => {
      signal.addEventListener("abort", reject);
      cancel.abort();
    });
  const { step } = await world.open({ policy, changes: { refund: { result: lost, verify } } });
  expect(statuses(await step([refund], { signal: cancel.signal }))).toEqual(["unknown"]);
});

test("a caller still gets results if an operator reopens the round just as it takes them", async () => {
  const world = await newWorld();
  const dying = await intercepted(world, { submit: (real) => real().then(lost) }, { leaseMs: 100 });
  await failureOf(dying.step([refund]));
  await expect.poll(() => world.inbox.unknown()).toHaveLength(1);
  const leave = async (real) => {
    for (const { id } of await world.inbox.unknown()) await world.inbox.resolve(id, { by: "ana", outcome: "retry" });
    return real();
  };
  const { step } = await intercepted(world, { leave });
  expect([statuses(await step([refund])), world.ran()]).toEqual([["succeeded"], ["refund"]]);
});
