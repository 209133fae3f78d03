// Callers without ids, which time out and try again.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { rootContext } from "../../src/gate/run-context.js";
import { execute } from "../../src/gate/submit.js";
import { HoldpointError, OutcomeUnknown } from "../../src/index.js";
import { wireGate } from "../../src/wiring/create-gate.js";
import { testTools } from "../support/tools.mjs";
import { newWorld, refund, statuses } from "../support/world.js";

/** A caller whose refunds last until `finish`, and which counts the submissions that the ledger has answered. */
async function openCaller(world, { result, ...options } = {}) {
  const caller = { submitted: 0 };
  const finished = new Promise((resolve) => {
    caller.finish = resolve;
  });
  const tools = testTools(join(world.folder, "effects.jsonl"), { refund: { result: result ?? (() => finished) } });
  const { gate, dependencies } = await wireGate({
    ...(await world.backend.connect({ policy: { mode: "open" }, ...options })),
    tools,
  });
  onTestFinished(() => gate.close({ graceMs: 0 }));
  const { submit } = dependencies.ledger;
  dependencies.ledger.submit = (submission) => submit(submission).finally(() => caller.submitted++);
  const call = (gone, more = {}, onView = undefined) =>
    execute(dependencies, rootContext(world.place), [refund], more, { rejoin: true, gone, onView });
  return Object.assign(caller, { call, ledger: dependencies.ledger });
}

test("a retry joins the call that is still running for a caller who has gone", async () => {
  const world = await newWorld();
  const caller = await openCaller(world);
  const gone = new AbortController();
  const first = caller.call(gone.signal);
  await expect.poll(() => world.ran()).toHaveLength(1);
  gone.abort();
  const retry = caller.call();
  await expect.poll(() => caller.submitted).toBe(2);
  caller.finish("paid");
  expect((await retry).id).toBe((await first).id);
  expect([(await retry).results[0].output, world.ran()]).toEqual(["paid", ["refund"]]);

  // Its result has been delivered, so the next is a call of its own.
  expect([statuses(await caller.call()), world.ran()]).toEqual([["succeeded"], ["refund", "refund"]]);
});

test("a result is kept for the retry if its caller goes while it is being stored", async () => {
  const world = await newWorld();
  const caller = await openCaller(world);
  const gone = new AbortController();
  const { settle } = caller.ledger;
  caller.ledger.settle = (settlement) => {
    if (gone.signal.aborted) return settle(settlement);
    gone.abort();
    return Promise.reject(new HoldpointError("store_unavailable", "It is away."));
  };
  caller.finish("paid");
  await caller.call(gone.signal);
  expect([(await caller.call()).results[0].output, world.ran()]).toEqual(["paid", ["refund"]]);
});

test("a second caller, while the first is still there, makes a second call", async () => {
  const world = await newWorld();
  const caller = await openCaller(world);
  const first = caller.call();
  await expect.poll(() => world.ran()).toHaveLength(1);
  const second = caller.call();
  await expect.poll(() => world.ran()).toHaveLength(2);
  caller.finish("paid");
  expect((await first).id).not.toBe((await second).id);
});

/** Leaves a round whose result nobody has taken, and lets it grow older than `ageMs`. */
async function abandoned(world, { ageMs = 5, ...options }, end) {
  const gone = new AbortController();
  const result = () => {
    gone.abort();
    return end();
  };
  const caller = await openCaller(world, { result, ...options });
  const round = await caller.call(gone.signal);
  const endedAt = Date.now();
  await expect.poll(() => Date.now()).toBeGreaterThan(endedAt + ageMs);
  return { caller, round };
}

test("a result that is taken over has its age", async () => {
  const world = await newWorld();
  const { caller, round } = await abandoned(world, { ageMs: 1005 }, () => "paid");
  const views = [];
  expect((await caller.call(undefined, {}, (view) => views.push(view))).id).toBe(round.id);
  expect([views[0].resultAgeMs >= 1000, world.ran()]).toEqual([true, ["refund"]]);
});

test("a result older than uncollectedMs is no answer to a new call, which runs", async () => {
  const world = await newWorld();
  const { caller, round } = await abandoned(world, { limits: { uncollectedMs: 1 } }, () => "paid");
  expect((await caller.call()).id).not.toBe(round.id);
  expect(world.ran()).toEqual(["refund", "refund"]);
});

test("an unknown outcome is given however old it is", async () => {
  const world = await newWorld();
  const lost = () => Promise.reject(new OutcomeUnknown());
  const { caller } = await abandoned(world, { limits: { uncollectedMs: 1 } }, lost);
  expect([statuses(await caller.call()), world.ran()]).toEqual([["unknown"], ["refund"]]);
});

test("an old denial does not block a new call, which asks", async () => {
  const world = await newWorld();
  const caller = await openCaller(world, { policy: {}, limits: { uncollectedMs: 1 } });
  const { request } = await caller.call(undefined, { waitMs: 0 });
  const { outcome } = await world.inbox.deny(request.id, { by: "ana" });
  await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(outcome.at) + 5);
  const again = await caller.call(undefined, { waitMs: 0 });
  expect([again.request.status, again.request.id === request.id]).toEqual(["waiting", false]);
});
