import { expect, test } from "vitest";
import { codeOf, lookup, newWorld, refund, statuses } from "../support/world.js";

test("while a pause lasts no call starts, allowed or approved, and each starts once it ends", async () => {
  const world = await newWorld();
  const { inbox } = world;
  const { run, step } = await world.open();
  await inbox.approve((await step([refund])).request.id, { by: "ana" });
  await inbox.pause({}, { by: "ana", reason: "An incident." });

  const waiting = [run.execute([lookup]), run.execute([refund], { key: "step" })];
  await expect.poll(async () => (await world.eventsOf("round.paused")).length).toBe(2);
  expect(await step([refund])).toMatchObject({ status: "pending", paused: { by: "ana", reason: "An incident." } });
  expect(world.ran()).toEqual([]);

  expect(await inbox.unpause({}, { by: "bob" })).toEqual([]);
  expect((await Promise.all(waiting)).flatMap(statuses)).toEqual(["succeeded", "succeeded"]);
  expect(await world.eventsOf("pause.started")).toMatchObject([{ by: "ana", reason: "An incident." }]);
  expect(await world.eventsOf("pause.ended")).toMatchObject([{ by: "bob" }]);
});

test("a pause covers its agent's children and its owner's runs, and nobody else", async () => {
  const world = await newWorld();
  const { gate } = await world.open();
  await world.inbox.pause({ agent: "support", owner: "ana" }, { by: "ana" });
  await world.inbox.pause({ owner: "cyd" }, { by: "ana" });
  const at = (owner, agent) => gate.run({ ...world.place, owner, agent });
  const runs = [at("ana", "support").child({ agent: "helper" }), at("cyd"), at("bob", "support"), at("ana", "sales")];
  const rounds = await Promise.all(runs.map((run) => run.execute([lookup], { waitMs: 0 })));
  expect(rounds.map(({ status }) => status)).toEqual(["pending", "pending", "done", "done"]);
});

test("a round under two pauses waits for both, and one in the middle of its calls stops there", async () => {
  const world = await newWorld();
  const { inbox } = world;
  const result = async () =>
    void [await inbox.pause({}, { by: "ana" }), await inbox.pause({ owner: "ana" }, { by: "ana" })];
  const { step } = await world.open({ policy: { mode: "open" }, changes: { refund: { result } } });
  expect((await step([refund, lookup])).status).toBe("pending");
  expect(await inbox.unpause({}, { by: "ana" })).toMatchObject([{ owner: "ana" }]);
  expect([(await step([refund, lookup])).paused.owner, world.ran()]).toEqual(["ana", ["refund"]]);
  await inbox.unpause({ owner: "ana" }, { by: "ana" });
  expect(statuses(await step([refund, lookup]))).toEqual(["succeeded", "succeeded"]);
});

test("a call that is given up during a pause is told why", async () => {
  const world = await newWorld();
  const { run, step } = await world.open();
  await world.inbox.pause({}, { by: "ana", reason: "An incident." });
  await step([lookup]);
  await run.cancel();
  expect((await step([lookup])).results[0].message).toContain("ana has paused every agent: An incident.");
});

test("all the open requests of one agent are withdrawn at once", async () => {
  const world = await newWorld();
  const { gate } = await world.open();
  const ask = (agent, thread) => gate.run({ ...world.place, agent, thread }).execute([refund], { waitMs: 0 });
  const [first, second, other] = [await ask("loop", "1"), await ask("loop", "2"), await ask("calm", "1")];
  expect(await codeOf(world.inbox.withdraw({}, { by: "ana" }))).toBe("invalid_input");
  expect(await world.inbox.withdraw({ agent: "loop" }, { by: "ana", reason: "A loop." })).toEqual([
    first.request.id,
    second.request.id,
  ]);
  expect((await world.inbox.list()).map(({ id }) => id)).toEqual([other.request.id]);
  expect((await gate.resume(first.id)).results).toMatchObject([
    { status: "cancelled", message: expect.stringContaining("A loop.") },
  ]);
});
