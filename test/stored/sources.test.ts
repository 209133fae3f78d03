import { expect, onTestFinished, test } from "vitest";
import { prune } from "../../src/ledger/upkeep/prune.js";
import { KEPT_CHARACTERS } from "../../src/policy/passages.js";
import { loadPassages } from "../../src/store/passages.js";
import { openStore } from "../../src/wiring/open-store.js";
import { everyRowIn, openOn, scratchStore } from "../support/stores.js";
import { lookup, refund, statuses } from "../support/world.js";

const PLACE = { owner: "ana", thread: "ticket" };
const POLICY = { mode: "open", sources: { untrusted: "lookup" }, deny: { tool: "refund", when: "thread.untrusted" } };

async function open(policy, result) {
  const location = scratchStore();
  const { gate } = await openOn(location, { policy, changes: { lookup: { result } } });
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return { gate, store, location, execute: (calls, options) => gate.run(PLACE).execute(calls, options) };
}

test("pruning takes what a thread read, and only deleting the thread takes that it did", async () => {
  const { gate, store, location, execute } = await open(POLICY, () => "from zelda");
  await execute([lookup], { messages: [{ role: "user", content: "I am zelda" }] });
  await prune(store, { olderThanMs: -1000, by: "ops" });
  expect(JSON.stringify(await everyRowIn(location))).not.toContain("zelda");
  expect(statuses(await execute([refund]))).toEqual(["blocked"]);
  await gate.deleteThread(PLACE);
  expect(statuses(await execute([refund]))).toEqual(["succeeded"]);
});

test("what a thread keeps is bounded, though its calls race", async () => {
  let reads = 0;
  const { store, execute } = await open(POLICY, () => `${reads++} ${"word ".repeat(10_000)}`);
  await Promise.all(Array.from({ length: 12 }, () => execute([lookup])));
  const size = (await loadPassages(store, PLACE)).join("").length;
  expect([size > KEPT_CHARACTERS, size < 2 * KEPT_CHARACTERS]).toEqual([true, true]);
});

test("a policy without sources keeps nothing", async () => {
  const { store, execute } = await open({ mode: "open" }, () => "text");
  await execute([lookup], { messages: [{ role: "user", content: "Hello" }] });
  expect(await loadPassages(store, PLACE)).toEqual([]);
});
