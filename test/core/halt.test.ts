import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { Halt } from "../../src/core/halt.js";

test("a halt follows its signals, tells each listener that is still there once, and lets go", () => {
  const [lasting, passing] = [new AbortController(), new AbortController()];
  const halt = new Halt(lasting.signal, undefined, passing.signal);
  const told = [];
  const [first, second, third] = ["first", "second", "third"].map((name) => () => told.push(name));
  for (const listener of [first, second, third]) halt.addEventListener("abort", listener);
  halt.removeEventListener("abort", first);
  const follower = new Halt(halt);

  passing.abort();
  halt.abort();
  expect([told, halt.aborted, follower.aborted, new Halt(halt).aborted]).toEqual([
    ["second", "third"],
    true,
    true,
    true,
  ]);
  expect(getEventListeners(lasting.signal, "abort")).toEqual([]);
});
