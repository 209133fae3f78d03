import { expect, test } from "vitest";
import { backendName, decision, newWorld, refund, statuses } from "../support/world.js";

const person = (approver) => Object.assign(approver, { person: true });
const forever = { waitMs: undefined };
// On a server a person signs in and answers in the inbox, so it takes no approver that stands for one.
const takesPeople = backendName !== "http";

test("approvers are asked in order; one that defers, throws or talks nonsense passes the request on", async () => {
  const world = await newWorld();
  const asked = [];
  const replying = (name, reply) => (request) => {
    asked.push(name);
    return reply(request);
  };
  const approvers = [
    ...(takesPeople ? [person(replying("person", () => "deny"))] : []),
    replying("defers", () => "defer"),
    replying("throws", () => Promise.reject(new Error("It broke."))),
    replying("nonsense", () => true),
    replying("silent", () => {}),
    replying("approves", (request) => decision(request, "limit-check", { decision: "approve" })),
    replying("too late", () => "deny"),
  ];
  expect(statuses(await (await world.open({ approvers })).step([refund], forever))).toEqual(["succeeded"]);
  expect(asked).toEqual(["defers", "throws", "nonsense", "silent", "approves"]);
  expect((await world.eventsOf("request.deferred"))[1].reason).toBe("It broke.");
  expect(await world.eventsOf("request.decided")).toMatchObject([{ by: "limit-check" }]);
  expect(await world.eventsOf("request.waiting")).toEqual([]);
});

test("when all defer the request goes to a person, and automatic approvers are not asked twice", async () => {
  const world = await newWorld();
  let asked = 0;
  const { step } = await world.open({ approvers: [() => ++asked && "defer"] });
  await expect.poll(async () => (await step([refund])).request.status).toBe("waiting");
  await step([refund], { waitMs: 10 });
  expect(asked).toBe(1);
});

test("an automatic approver never satisfies require, not even by way of an edit, and never makes a grant", async () => {
  const world = await newWorld();
  const approver = ({ calls: [{ args }] }) => ({
    decision: "approve",
    remember: true,
    args: args.order === "raise" ? refund.args : args,
  });
  const { step } = await world.open({
    approvers: [approver],
    policy: { require: [{ tool: "refund", when: "args.amount > 100" }] },
  });
  expect((await step([refund])).request.status).toBe("waiting");
  const raised = [{ ...refund, args: { order: "raise", amount: 1 } }];
  await expect
    .poll(async () => (await step(raised, { key: "raised" })).request)
    .toMatchObject({ status: "waiting", calls: [{ args: { amount: 1 } }] });
  await step([{ ...refund, args: { order: "A1", amount: 1 } }], { key: "small", ...forever });
  expect(world.effects()).toEqual([{ tool: "refund", args: { order: "A1", amount: 1 } }]);
  expect(await world.inbox.grants()).toEqual([]);
});

test("an automatic approver's reason is not presented as a person's", async () => {
  const world = await newWorld();
  const { step } = await world.open({ approvers: [() => ({ decision: "deny", by: "ana", reason: "Over budget." })] });
  const [{ message }] = (await step([refund], forever)).results;
  expect(message).toMatch(/automatic check denied.*Over budget/s);
  expect(message).not.toMatch(/person|They said/);
});

test("a person can decide while an automatic approver is stuck, which is then told to stop", async () => {
  const world = await newWorld();
  let signal;
  const stuck = (_, context) => new Promise(() => ({ signal } = context));
  const round = (await world.open({ approvers: [stuck] })).step([refund], forever);
  await expect.poll(() => signal).toBeDefined();
  await world.inbox.deny((await world.requests())[0].id, { by: "ana" });
  expect(statuses(await round)).toEqual(["denied"]);
  await expect.poll(() => signal.aborted).toBe(true);
});

test.runIf(takesPeople)(
  "a person's approver is asked again on each execute, and stops when the request is answered elsewhere",
  async () => {
    const world = await newWorld();
    const signals = [];
    const silent = person((_, { signal }) => new Promise(() => signals.push(signal)));
    const first = await world.open({ approvers: [silent] });
    const left = first.step([refund], forever);
    await expect.poll(() => signals).toHaveLength(1);
    await first.gate.close();
    expect([(await left).status, signals[0].aborted]).toEqual(["pending", true]);

    const round = (await world.open({ approvers: [silent] })).step([refund], forever);
    await expect.poll(() => signals).toHaveLength(2);
    await world.inbox.approve((await world.requests())[0].id, { by: "ana" });
    expect(statuses(await round)).toEqual(["succeeded"]);
    expect(signals[1].aborted).toBe(true);
  },
);

test.runIf(takesPeople)("a person whose edit is refused is told why, and asked again", async () => {
  const world = await newWorld();
  const refusals = [];
  const editor = person((_, { refusal }) => {
    refusals.push(refusal);
    return { decision: "approve", by: "ana", args: { order: "A1", amount: refusal ? 50 : "fifty" } };
  });
  await (await world.open({ approvers: [editor], policy: { require: ["refund"] } })).step([refund], forever);
  expect(refusals).toEqual([undefined, expect.stringContaining("amount: must be number")]);
  expect(world.effects()[0].args.amount).toBe(50);
});
