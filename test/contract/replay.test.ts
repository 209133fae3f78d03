import { expect, test } from "vitest";
import { codeOf, decision, lookup, newWorld, refund, statuses } from "../support/world.js";

test("an allowed call runs at once, with no request", async () => {
  const world = await newWorld();
  const round = await (await world.open()).step([lookup]);
  expect(round).toMatchObject({
    status: "done",
    results: [{ callId: "c-lookup", status: "succeeded", output: { order: "A1" } }],
  });
  expect(round.request).toBeUndefined();
  expect(world.ran()).toEqual(["lookup"]);
});

test("an allowed call is held with its sibling; each runs once, and replays give the stored results", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const pending = await step([lookup, refund]);
  expect(pending).toMatchObject({ status: "pending", results: [] });
  expect(pending.request.calls).toMatchObject([{ callId: "c-refund", tool: "refund", args: refund.args }]);
  expect(world.ran()).toEqual([]);

  await world.inbox.approve(pending.request.id, { by: "ana" });
  const first = await step([lookup, refund]);
  expect(statuses(first)).toEqual(["succeeded", "succeeded"]);
  expect((await step([lookup, refund])).results).toEqual(first.results);
  expect((await (await world.open()).gate.resume(pending.id)).results).toEqual(first.results);
  expect(world.ran()).toEqual(["lookup", "refund"]);
});

test("after approval the model gets the tool's result, from fresh objects and with no second ask", async () => {
  const world = await newWorld();
  const { request } = await (await world.open()).step([{ id: "c", tool: "add", args: { a: 2, b: 3 } }]);
  await world.inbox.approve(request.id, { by: "ana" });
  const { results } = await (await world.open()).step([{ id: "c", tool: "add", args: '{"b":3,"a":2}' }]);
  expect(results[0]).toMatchObject({ output: 5, edited: false, message: expect.stringContaining("5") });
  expect(await world.inbox.list({ status: "all" })).toHaveLength(1);
});

test.each([
  ["other arguments", [{ ...refund, args: { order: "A1", amount: 5000 } }]],
  ["another id", [{ ...refund, id: "other" }]],
  ["another tool", [{ ...refund, tool: "anything" }]],
  ["one more call", [refund, lookup]],
  ["no calls", []],
])("the same key with %s is a conflict, and leaves the approved original alone", async (_, calls) => {
  const world = await newWorld();
  const { step } = await world.open();
  await world.inbox.approve((await step([refund])).request.id, { by: "ana" });
  expect(await codeOf(step(calls))).toBe("round_conflict");
  expect(world.ran()).toEqual([]);
  await step([refund]);
  expect(world.effects()).toEqual([{ tool: "refund", args: refund.args }]);
});

test("a replay may give the arguments as submitted or as they finally ran", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const edit = { order: "A1", amount: 50 };
  await world.inbox.approve((await step([refund])).request.id, { by: "ana", args: edit });
  const first = await step([refund]);
  expect((await step([{ ...refund, args: edit }])).results).toEqual(first.results);
  expect(world.effects()).toEqual([{ tool: "refund", args: edit }]);
});

test("a key counts within one owner's thread only", async () => {
  const world = await newWorld();
  const rounds = [];
  for (const run of [{}, { thread: "other" }, { owner: "bob" }])
    rounds.push(await (await world.open({ run })).step([lookup]));
  expect(new Set(rounds.map((round) => round.id)).size).toBe(3);
  expect(world.ran()).toHaveLength(3);
});

test.each(["call_0", "", undefined])("the id %j in a later round is a new call, which inherits nothing", async (id) => {
  const world = await newWorld();
  const { step } = await world.open();
  const call = { ...refund, id };
  await world.inbox.approve((await step([call])).request.id, { by: "ana" });
  await step([call]);
  expect((await step([call], { key: "next" })).status).toBe("pending");
  expect((await step([call], { key: undefined })).status).toBe("pending");
  await world.requests(2);
  expect(world.ran()).toEqual(["refund"]);
});

test("two calls with empty ids are two calls; two that share an id are both blocked", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const calls = [{ ...refund, id: "" }, { ...refund, id: "" }, lookup, lookup];
  const { request } = await step(calls);
  await world.inbox.decide(request.id, decision(request, "ana", { decision: "approve" }, { decision: "deny" }));
  const round = await step(calls);
  expect(statuses(round)).toEqual(["succeeded", "denied", "blocked", "blocked"]);
  expect(round.results[2].message).toContain("same id");
  expect(world.ran()).toEqual(["refund"]);
});

test("of two identical calls that arrive together, approving one leaves the other waiting", async () => {
  const world = await newWorld();
  const { run } = await world.open();
  const rounds = [1, 2].map(() => run.execute([{ tool: "refund", args: refund.args }]));
  const [first, second] = await world.requests(2);
  await world.inbox.approve(first.id, { by: "ana" });
  expect(statuses(await Promise.race(rounds))).toEqual(["succeeded"]);
  expect((await world.requests(1))[0].id).toBe(second.id);
  expect(world.ran()).toEqual(["refund"]);
});

test("a second caller waits for the first one's result", async () => {
  const world = await newWorld();
  let finish;
  const result = () => new Promise((resolve) => (finish = resolve));
  const options = { policy: { mode: "open" }, changes: { refund: { result } } };
  const first = (await world.open(options)).step([refund]);
  await expect.poll(() => finish).toBeDefined();
  const { step } = await world.open(options);
  expect((await step([refund])).status).toBe("pending");
  const second = step([refund], { waitMs: undefined });
  finish("paid");
  expect((await second).results).toEqual((await first).results);
  expect(world.ran()).toEqual(["refund"]);
});

test("a round's calls run in order, whichever gates work on it", async () => {
  const world = await newWorld();
  const log = [];
  const result = async ({ a }) => {
    log.push(`start ${a}`);
    await world.inbox.list();
    log.push(`end ${a}`);
  };
  const calls = [1, 2, 3].map((a) => ({ id: `c${a}`, tool: "add", args: { a, b: 0 } }));
  const options = { policy: { mode: "open" }, changes: { add: { result } } };
  const gates = [await world.open(options), await world.open(options), await world.open(options)];
  await Promise.all(gates.map(({ step }) => step(calls, { waitMs: undefined })));
  expect(log).toEqual(["start 1", "end 1", "start 2", "end 2", "start 3", "end 3"]);
});

test("a round of reads alone runs at once", async () => {
  const world = await newWorld();
  // Neither ends before both have started.
  const result = () => expect.poll(() => world.ran()).toHaveLength(2);
  const { step } = await world.open({ changes: { lookup: { result } } });
  expect(statuses(await step([lookup, { ...lookup, id: "second" }]))).toEqual(["succeeded", "succeeded"]);
});

test("what the caller or a precondition does to the arguments afterwards changes nothing", async () => {
  const world = await newWorld();
  const precondition = (args) => void Object.assign(args, { amount: 9 });
  const { run } = await world.open({ changes: { refund: { precondition } } });
  const call = structuredClone(refund);
  const round = run.execute([call]);
  const [request] = await world.requests();
  call.args.amount = 1_000_000;
  await world.inbox.approve(request.id, { by: "ana" });
  await round;
  expect(world.effects()).toEqual([{ tool: "refund", args: refund.args }]);
});
