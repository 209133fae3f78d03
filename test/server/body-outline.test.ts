import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { checkOutline } from "../../src/server/body-outline.js";

const limits = { ...DEFAULT_LIMITS, calls: 3, argumentBytes: 2000, stateBytes: 10_000 };
/** As many values as fit in so many bytes. */
const densest = (bytes) => Array(Math.floor((bytes - 1) / 2)).fill(0);

test("a body in which everything is at its own limit passes", () => {
  const full = densest(limits.argumentBytes);
  const calls = Array(limits.calls).fill({ args: full, raw: full, tool: { schema: full } });
  const body = { calls, state: densest(limits.stateBytes), permissions: full, thread: 'calls":[,,,,{[' };
  expect(() => checkOutline(JSON.stringify(body, null, 2), limits)).not.toThrow();
});

test("a result is never refused, since its effect has happened", () => {
  const output = densest(100_000);
  expect(() => checkOutline(JSON.stringify({ output }), limits)).not.toThrow();
  expect(() => checkOutline(JSON.stringify({ token: "output", args: output }), limits)).toThrow("argumentBytes");
});
