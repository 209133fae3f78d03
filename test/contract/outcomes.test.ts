import { expect, test } from "vitest";
import { OutcomeUnknown } from "../../src/index.js";
import { codeOf, lookup, newWorld, refund, statuses } from "../support/world.js";

const policy = { mode: "open" };
const throwing = (error) => () => Promise.reject(error);
const lost = throwing(new OutcomeUnknown("No reply came."));
const coded = (code) => Object.assign(new Error(code), { code });
const retry = { backoffMs: 1 };

test.each([
  ["a plain error", new Error("Card declined."), "failed"],
  ["a string", "no", "failed"],
  ["a refused connection", new TypeError("fetch failed", { cause: coded("ECONNREFUSED") }), "failed"],
  ["OutcomeUnknown", new OutcomeUnknown("Unclear."), "unknown"],
  ["a time-out", new DOMException("late", "TimeoutError"), "unknown"],
  ["an abort", new DOMException("stop", "AbortError"), "unknown"],
  [
    "a broken connection",
    new TypeError("fetch failed", { cause: new AggregateError([coded("ECONNRESET")]) }),
    "unknown",
  ],
])("a tool that throws %s is not run again", async (_, error, status) => {
  const world = await newWorld();
  const { step } = await world.open({ policy, changes: { refund: { result: throwing(error) } } });
  const round = await step([refund, lookup]);
  expect(statuses(round)).toEqual([status, status === "failed" ? "succeeded" : "cancelled"]);
  expect(round.results[0].message).toContain(
    status === "failed" ? "ran and failed" : "it may have happened. Do not repeat it",
  );
  expect((await step([refund, lookup])).results).toEqual(round.results);
  expect(world.ran().filter((tool) => tool === "refund")).toHaveLength(1);
});

test("an idempotent tool is retried under one approval and one idempotency key, three times at most", async () => {
  const world = await newWorld();
  const seen = [];
  const result = (_, { idempotencyKey, attempt }) => seen.push([idempotencyKey, attempt]) && lost();
  const { step } = await world.open({ changes: { refund: { effect: "idempotent", retry, result } } });
  const { request } = await step([refund]);
  await world.inbox.approve(request.id, { by: "ana" });
  expect(statuses(await step([refund]))).toEqual(["unknown"]);
  expect(seen).toEqual([1, 2, 3].map((attempt) => [request.calls[0].id, attempt]));
  expect(await world.inbox.list({ status: "all" })).toHaveLength(1);
});

test.each([
  [
    "happened",
    () => ({ outcome: "happened", output: "receipt" }),
    [{ status: "succeeded", output: "receipt" }, { status: "succeeded" }],
  ],
  ["absent", () => "absent", [{ status: "failed" }, { status: "succeeded" }]],
  ["unsure", () => "unsure", [{ status: "unknown" }, { status: "cancelled" }]],
  ["nothing clear", () => true, [{ status: "unknown" }, { status: "cancelled" }]],
  ["an error", throwing(new Error("down")), [{ status: "unknown" }, { status: "cancelled" }]],
])("verify that gives %s never repeats an irreversible tool", async (_, verify, results) => {
  const world = await newWorld();
  const { step } = await world.open({ policy, changes: { refund: { result: lost, verify } } });
  expect((await step([refund, lookup])).results).toMatchObject(results);
  expect(world.ran().filter((tool) => tool === "refund")).toHaveLength(1);
});

test("past timeoutMs a call is unknown; a replay gives that first result, with the late one beside it", async () => {
  const world = await newWorld();
  let finish;
  let signal;
  const result = (_, context) => new Promise((resolve) => ([finish, signal] = [resolve, context.signal]));
  const { step } = await world.open({ policy, changes: { refund: { timeoutMs: 20, result } } });
  const [first] = (await step([refund])).results;
  expect([first.status, signal.aborted]).toEqual(["unknown", true]);
  finish("paid");
  await expect
    .poll(async () => (await step([refund])).results[0])
    .toMatchObject({ ...first, resolution: { status: "succeeded", output: "paid" } });
  expect(await world.inbox.unknown()).toEqual([]);
});

test.each([
  ["happened", "succeeded", 1],
  ["absent", "failed", 1],
  ["retry", "succeeded", 2],
])("an operator resolves an unknown call as %s", async (outcome, status, runs) => {
  const world = await newWorld();
  const { gate, step } = await world.open({
    policy,
    changes: { refund: { result: (_, { attempt }) => attempt > 1 || lost() } },
  });
  const round = await step([refund]);
  const [call] = await world.inbox.unknown();
  expect(call).toMatchObject({ tool: "refund", owner: "ana", attempt: 1 });
  const resolution = { by: "ana", outcome, attempt: 1 };
  await world.inbox.resolve(call.id, resolution);
  expect(await gate.resumable()).toHaveLength(runs - 1);
  expect((await gate.resume(round.id)).results).toMatchObject([{ status: "unknown", resolution: { status } }]);
  await world.inbox.resolve(call.id, resolution);
  expect(await codeOf(world.inbox.resolve(call.id, { by: "bob", outcome: "retry" }))).toBe("not_unknown");
  await step([refund]);
  expect(world.ran()).toHaveLength(runs);
});

test("a tool that outlasts close's grace is unknown, and the next call is not started", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open({ policy });
  const round = step([{ id: "h", tool: "hang", args: {} }, refund]);
  await expect.poll(() => world.ran()).toEqual(["hang"]);
  await gate.close({ graceMs: 10 });
  expect(statuses(await round)).toEqual(["unknown", "cancelled"]);
});

test("the first caller gets a result whole, and replays say that it was cut", async () => {
  const world = await newWorld();
  const large = "é".repeat(600_000);
  const { step } = await world.open({ changes: { lookup: { result: () => large } } });
  const [first] = (await step([lookup])).results;
  expect([first.output === large, first.truncated, first.message.endsWith(large)]).toEqual([true, undefined, true]);
  const [replay] = (await step([lookup])).results;
  expect([replay.status, replay.truncated, large.startsWith(replay.output)]).toEqual(["succeeded", true, true]);
  expect(Buffer.byteLength(replay.output)).toBeLessThanOrEqual(1024 * 1024);
  expect(replay.message.slice(0, 200)).toContain("was cut");
});

test("a result with no JSON form still counts as a success", async () => {
  const world = await newWorld();
  const circular = {};
  circular.self = circular;
  const { step } = await world.open({ changes: { lookup: { result: () => circular } } });
  expect((await step([lookup])).results[0].output).toBe(circular);
  expect((await step([lookup])).results).toMatchObject([{ status: "succeeded", truncated: true }]);
});
