import { expect, test } from "vitest";
import { codeOf, failureOf, lookup, newWorld, refund, statuses } from "../support/world.js";

const nested = (depth) => (depth === 1 ? {} : { a: nested(depth - 1) });
const circular = {};
circular.self = circular;
const doubling = Array.from({ length: 50 }).reduce((inner) => [inner, inner], []);

test.each([
  ["broken JSON", '{"a": 1', "not valid JSON"],
  ["empty text", "", "not valid JSON"],
  ["null", null, "not null"],
  ["null as text", "null", "not null"],
  ["an array", [], "not an array"],
  ["missing", undefined, "missing"],
  ["NaN", { a: Number.NaN }, "a is NaN"],
  ["a bigint", { a: 1n }, "bigint"],
  ["a Map", { a: new Map() }, "Map"],
  ["a number that would change", '{"a": 12345678901234567891}', "too large"],
  ["a lone surrogate", { a: "\ud800" }, "lone surrogate"],
  ["a __proto__ key", '{"__proto__": {"admin": true}}', "__proto__"],
  ["too large", { a: "é".repeat(300_000) }, "limits.argumentBytes"],
  ["too large once written out", { a: doubling }, "limits.argumentBytes"],
  ["too deep", nested(65), "limits.argumentDepth"],
  ["far too deep", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, "limits.argumentDepth"],
  ["circular", circular, "limits.argumentDepth"],
])("arguments that are %s are blocked with the cause, and never taken for {}", async (_, args, cause) => {
  const world = await newWorld();
  const { step } = await world.open({ policy: { mode: "open" } });
  const calls = [{ id: "bad", tool: "anything", args }, lookup];
  const round = await step(calls);
  expect(statuses(round)).toEqual(["blocked", "succeeded"]);
  expect(round.results[0].message).toContain(cause);
  expect(round.results[0].args).not.toEqual({});
  expect((await step(calls)).results).toEqual(round.results);
  expect(world.ran()).toEqual(["lookup"]);
});

test("arguments at the limits, and odd ones that JSON can hold, run exactly as given", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const odd = { nul: "a\0b", big: 1e300, exact: Number.MAX_SAFE_INTEGER, constructor: "x", toJSON: 1, "": "😀" };
  const calls = [nested(64), { a: "x".repeat(512 * 1024 - 8) }, odd].map((args) => ({ tool: "anything", args }));
  await world.inbox.approve((await step(calls)).request.id, { by: "ana" });
  await step(calls);
  expect(world.effects()).toEqual(calls);
});

test("a wrong argument and an unknown tool are named, and ask nobody", async () => {
  const world = await newWorld();
  const calls = [
    { ...refund, args: { order: "A1", amount: "lots" } },
    { id: "x", tool: "constructor", args: {} },
  ];
  const { results, request } = await (await world.open()).step(calls);
  expect(results).toMatchObject([
    { status: "blocked", message: expect.stringContaining("amount:") },
    { status: "blocked", tool: "constructor", message: expect.stringMatching(/unknown.*lookup, refund/s) },
  ]);
  expect(request).toBeUndefined();
});

test("a round past a limit is refused whole, by the limit's name, which can be raised", async () => {
  const world = await newWorld();
  const { step } = await world.open();
  const many = Array.from({ length: 33 }, (_, i) => ({ ...lookup, id: `c${i}` }));
  expect(await failureOf(step(many))).toMatchObject({
    code: "limit_exceeded",
    details: { limit: "calls", maximum: 32 },
  });
  const state = { text: "x".repeat(8 * 1024 * 1024) };
  expect(await failureOf(step([lookup], { state }))).toMatchObject({
    code: "limit_exceeded",
    details: { limit: "stateBytes" },
  });
  expect(await world.inbox.events()).toEqual([]);
  expect((await (await world.open({ limits: { calls: 33 } })).step(many)).results).toHaveLength(33);
});

test("a mistake in the program is thrown, and stores nothing", async () => {
  const world = await newWorld();
  const { gate, step } = await world.open();
  for (const options of [{ key: "" }, { key: "a\0b" }, { waitMs: -1 }, { timeout: 5 }, { state: circular }]) {
    expect(await codeOf(step([lookup], options))).toBe("invalid_input");
  }
  for (const calls of [lookup, [null], [{ name: "lookup" }]]) expect(await codeOf(step(calls))).toBe("invalid_input");
  expect(() => gate.run({ unatended: true })).toThrow(/"unatended" is not one of/);
  expect(() => gate.run({ mode: "yolo" })).toThrow(/mode must be one of/);
  expect(() => gate.on("request", () => {})).toThrow(/request\.waiting/);
  expect(await world.inbox.events()).toEqual([]);
});

test("a round of no calls is done", async () => {
  const world = await newWorld();
  expect(await (await world.open()).step([])).toMatchObject({ status: "done", results: [] });
});
