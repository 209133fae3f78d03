// Callers without ids, which time out and try again.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { rootContext } from "../../src/gate/run-context.js";
import { execute } from "../../src/gate/submit.js";
import { HoldpointError } from "../../src/index.js";
import { wireGate } from "../../src/wiring/create-gate.js";
import { testTools } from "../support/tools.mjs";
import { newWorld, refund, statuses } from "../support/world.js";

/** A door whose refunds last until `finish`, and which counts the submissions that the ledger has answered. */
async function openDoor(world) {
  const door = { submitted: 0 };
  const finished = new Promise((resolve) => {
    door.finish = resolve;
  });
  const tools = testTools(join(world.folder, "effects.jsonl"), { refund: { result: () => finished } });
  const { gate, dependencies } = await wireGate({
    ...(await world.backend.connect({ policy: { mode: "open" } })),
    tools,
  });
  onTestFinished(() => gate.close({ graceMs: 0 }));
  const { submit } = dependencies.ledger;
  dependencies.ledger.submit = (submission) => submit(submission).finally(() => door.submitted++);
  const call = (gone) => execute(dependencies, rootContext(world.place), [refund], {}, { rejoin: true, gone });
  return Object.assign(door, { call, ledger: dependencies.ledger });
}

test("a retry joins the call that is still running for a caller who has gone", async () => {
  const world = await newWorld();
  const door = await openDoor(world);
  const gone = new AbortController();
  const first = door.call(gone.signal);
  await expect.poll(() => world.ran()).toHaveLength(1);
  gone.abort();
  const retry = door.call();
  await expect.poll(() => door.submitted).toBe(2);
  door.finish("paid");
  expect((await retry).id).toBe((await first).id);
  expect([(await retry).results[0].output, world.ran()]).toEqual(["paid", ["refund"]]);

  // Its result has been delivered, so the next is a call of its own.
  expect([statuses(await door.call()), world.ran()]).toEqual([["succeeded"], ["refund", "refund"]]);
});

test("a result is kept for the retry if its caller goes while it is being stored", async () => {
  const world = await newWorld();
  const door = await openDoor(world);
  const gone = new AbortController();
  const { settle } = door.ledger;
  door.ledger.settle = (settlement) => {
    if (gone.signal.aborted) return settle(settlement);
    gone.abort();
    return Promise.reject(new HoldpointError("store_unavailable", "It is away."));
  };
  door.finish("paid");
  await door.call(gone.signal);
  expect([(await door.call()).results[0].output, world.ran()]).toEqual(["paid", ["refund"]]);
});

test("a second caller, while the first is still there, makes a second call", async () => {
  const world = await newWorld();
  const door = await openDoor(world);
  const first = door.call();
  await expect.poll(() => world.ran()).toHaveLength(1);
  const second = door.call();
  await expect.poll(() => world.ran()).toHaveLength(2);
  door.finish("paid");
  expect((await first).id).not.toBe((await second).id);
});
