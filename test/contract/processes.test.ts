import { expect, test } from "vitest";
import { backendName, lookup, newWorld, refund, statuses } from "../support/world.js";

const execute = { key: "step" };

test.each([
  ["approve", "approve"],
  ["approve", "deny"],
])("when two processes answer %s and %s at once, one wins and the other learns the outcome", async (...methods) => {
  const world = await newWorld();
  const { step } = await world.open();
  const { id } = (await step([refund])).request;
  const deciders = await Promise.all(methods.map((method, i) => world.decider(method, id, { by: `person-${i}` })));
  for (const decider of deciders) decider.go();
  const answers = await Promise.all(deciders.map((decider) => decider.answer()));

  const winner = answers.findIndex((answer) => !answer.error);
  expect(answers[1 - winner].error).toMatchObject({ code: "already_decided", details: { by: `person-${winner}` } });
  expect(await world.eventsOf("request.decided")).toMatchObject([{ by: `person-${winner}` }]);
  await step([refund]);
  expect(world.ran()).toEqual(methods[winner] === "approve" ? ["refund"] : []);
});

test("four processes that submit, wait for and run one round at once run each call once", async () => {
  const world = await newWorld();
  const calls = [refund, lookup, { id: "a", tool: "add", args: { a: 2, b: 3 } }];
  const agents = await Promise.all([1, 2, 3, 4].map(() => world.agent({ calls, execute })));
  for (const agent of agents) agent.go();
  await world.inbox.approve((await world.requests(1))[0].id, { by: "ana" });
  const rounds = await Promise.all(agents.map((agent) => agent.answer()));
  for (const round of rounds) expect(round.results).toEqual(rounds[0].results);
  expect(statuses(rounds[0])).toEqual(["succeeded", "succeeded", "succeeded"]);
  expect(world.ran()).toEqual(["refund", "lookup", "add"]);
});

test("a request outlives its killed process, with the same id and arguments, and runs once", async () => {
  const world = await newWorld();
  const killed = await world.agent({ calls: [refund], execute });
  killed.go();
  const [request] = await world.requests();
  await killed.kill();

  const restarted = await world.agent({ resume: request.round });
  restarted.go();
  await expect.poll(() => world.eventsOf("request.waiting")).toHaveLength(2);
  expect(await world.inbox.list()).toEqual([request]);
  await world.inbox.approve(request.id, { by: "ana" });
  expect(statuses(await restarted.answer())).toEqual(["succeeded"]);
  expect(world.effects()).toEqual([{ tool: "refund", args: refund.args }]);
});

test("a deadline that passes while no process runs has passed for the next one", async () => {
  const world = await newWorld();
  const gate = { policy: { ask: [{ tool: "refund", expiresIn: "500ms" }] } };
  const first = await world.agent({ gate, calls: [refund], execute });
  first.go();
  await expect.poll(() => world.inbox.list({ status: "all" })).toHaveLength(1);
  await first.kill();
  const killedAt = Date.now();
  await expect.poll(() => Date.now() - killedAt).toBeGreaterThan(500);

  const second = await world.agent({ gate, calls: [refund], execute: { ...execute, waitMs: 0 } });
  second.go();
  expect(statuses(await second.answer())).toEqual(["expired"]);
  expect(world.ran()).toEqual([]);
});

test("a process killed after the effect leaves it unknown: it is not run again, and finished siblings replay", async () => {
  const world = await newWorld();
  const calls = [lookup, { id: "h", tool: "hang", args: {} }, refund];
  await (await world.open({ policy: { allow: ["hang", "refund"], ask: ["lookup"] } })).step(calls);
  await world.inbox.approve((await world.requests())[0].id, { by: "ana" });
  const gate = { policy: { mode: "open" }, leaseMs: 1500 };
  const killed = await world.agent({ gate, calls, execute });
  killed.go();
  await expect.poll(() => world.ran()).toEqual(["lookup", "hang"]);
  await killed.kill();

  const restarted = await world.agent({ gate, calls, execute });
  restarted.go();
  expect((await restarted.answer()).results).toMatchObject([
    { status: "succeeded", output: { order: "A1" } },
    { status: "unknown" },
    { status: "cancelled" },
  ]);
  expect(world.ran()).toEqual(["lookup", "hang"]);
  expect(await world.inbox.unknown()).toMatchObject([{ tool: "hang" }]);
});

test("an attached call goes with its waiter", async () => {
  const world = await newWorld();
  const agent = await world.agent({
    gate: { leaseMs: 1000 },
    calls: [lookup, refund],
    execute: { ...execute, attached: true },
  });
  agent.go();
  await expect.poll(() => world.eventsOf("request.waiting")).toHaveLength(1);
  await agent.kill();
  await world.requests(0);
  const round = await (await world.open()).step([lookup, refund]);
  expect(statuses(round)).toEqual(["cancelled", "cancelled"]);
  expect(round.results[1].message).toContain("went away");
});

test("a live process keeps its claim, and its attached call, for longer than one lease", async () => {
  const world = await newWorld();
  const leaseMs = 3000;
  const { step } = await world.open({ leaseMs, policy: { allow: ["hang"] } });
  const since = Date.now();
  void step([{ tool: "hang", args: {} }], { key: "running" });
  void step([refund], { attached: true, waitMs: undefined });
  await expect.poll(() => Date.now() - since).toBeGreaterThan(1.5 * leaseMs);
  await world.requests(1);
  expect([world.ran(), await world.inbox.unknown()]).toEqual([["hang"], []]);
});

// With a server, approvers run there and not in the agent's process.
test.skipIf(backendName === "http")("a request whose automatic approver's process dies goes to a person", async () => {
  const world = await newWorld();
  const agent = await world.agent({ gate: { leaseMs: 1000 }, stuckApprover: true, calls: [refund], execute });
  agent.go();
  await expect.poll(() => world.eventsOf("request.reviewing")).toHaveLength(1);
  await agent.kill();
  await expect.poll(() => world.inbox.list()).toMatchObject([{ status: "waiting" }]);
  expect(world.ran()).toEqual([]);
});
