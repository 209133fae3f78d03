import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { linkedController, sleep } from "../../src/runtime/signals.js";

test("a linked controller aborts with the first of its signals, for the same reason, and lets go of the others", () => {
  const [lasting, passing] = [new AbortController(), new AbortController()];
  const linked = linkedController(lasting.signal, undefined, passing.signal);
  const second = linkedController(linked.signal);
  expect(second.signal.aborted).toBe(false);

  passing.abort("why");
  const late = linkedController(linked.signal);
  expect([linked, second, late].map(({ signal }) => signal.reason)).toEqual(["why", "why", "why"]);
  expect(getEventListeners(lasting.signal, "abort")).toEqual([]);
});

test("any number of waits add one listener to a signal, and those that remain all end with it", async () => {
  const closing = new AbortController();
  await sleep(0, closing.signal);
  expect(getEventListeners(closing.signal, "abort")).toEqual([]);

  const linked = Array.from({ length: 50 }, () => linkedController(closing.signal));
  const sleeps = linked.map(({ signal }, index) => sleep(Infinity, index % 2 ? signal : closing.signal));
  linked[0].abort();
  expect(getEventListeners(closing.signal, "abort")).toHaveLength(1);

  closing.abort();
  await Promise.all(sleeps);
  expect(linked.filter(({ signal }) => !signal.aborted)).toEqual([]);
  expect(getEventListeners(closing.signal, "abort")).toEqual([]);
});
