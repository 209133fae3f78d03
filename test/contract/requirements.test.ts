import { expect, test } from "vitest";
import { OutcomeUnknown } from "../../src/index.js";
import { codeOf, decision, newWorld, refund, statuses } from "../support/world.js";

const finance = (name) => ({ name, groups: ["finance"] });
const twoOfFinance = {
  require: [{ tool: "refund", when: "args.amount > 100", approvers: ["finance"], quorum: 2, notOwner: true }],
};

test("a quorum counts each named person once, and never the owner", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: twoOfFinance });
  const { id } = (await step([refund])).request;
  expect(await codeOf(world.inbox.approve(id, { by: "eve" }))).toMatch(/forbidden|not_found/);
  expect(await codeOf(world.inbox.approve(id, { by: finance("ana") }))).toBe("forbidden");
  await world.inbox.approve(id, { by: finance("bob") });
  await world.inbox.approve(id, { by: finance("cli:bob"), remember: true });
  expect((await step([refund])).request).toMatchObject({
    status: "waiting",
    calls: [{ approvedBy: [expect.stringContaining("bob")] }],
  });
  await world.inbox.approve(id, { by: finance("cyd") });
  expect(statuses(await step([refund]))).toEqual(["succeeded"]);
  expect(await world.inbox.grants()).toEqual([]);
});

test("the card says how many more are needed, and the agent's copy names only the rule's approvers", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: twoOfFinance });
  const { request } = await step([refund]);
  expect(request.calls[0].outstanding).toMatchObject([{ more: 2, approvers: ["finance"] }]);
  const voted = await world.inbox.approve(request.id, { by: finance("bob") });
  expect(voted.calls).toMatchObject([{ outstanding: [{ more: 1 }], you: { may: "decide", approved: true } }]);
  const [copy] = (await step([refund])).request.calls;
  expect(copy.outstanding).toEqual([{ ...copy.requirements[0], more: 1 }]);
  const done = await world.inbox.approve(request.id, { by: finance("cyd") });
  expect([done.calls[0].approvedBy, done.calls[0].outstanding]).toEqual([["bob", "cyd"], undefined]);
});

test("any denial ends a call that has votes", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: twoOfFinance });
  const { id } = (await step([refund])).request;
  await world.inbox.approve(id, { by: finance("bob") });
  await world.inbox.deny(id, { by: finance("cyd") });
  expect(statuses(await step([refund]))).toEqual(["denied"]);
});

test("an edit voids earlier votes, counts as the editor's, and never lowers the bar", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: twoOfFinance });
  const { request } = await step([refund]);
  await world.inbox.approve(request.id, { by: finance("bob") });
  const edited = await world.inbox.approve(request.id, { by: finance("cyd"), args: { order: "A1", amount: 50 } });
  expect(edited).toMatchObject({ status: "waiting", calls: [{ approvedBy: ["cyd"] }] });
  expect(await codeOf(world.inbox.approve(request.id, { by: finance("dee") }))).toBe("stale_fingerprint");
  expect(await codeOf(world.inbox.decide(request.id, decision(request, finance("dee"), { decision: "approve" })))).toBe(
    "stale_fingerprint",
  );
  await world.inbox.approve(request.id, { by: finance("bob"), fingerprint: edited.fingerprint });
  await step([refund]);
  expect(world.effects()).toEqual([{ tool: "refund", args: { order: "A1", amount: 50 } }]);
});

test("an edit into a stricter requirement waits under that one", async () => {
  const world = await newWorld();
  const { step } = await world.open({ policy: twoOfFinance });
  const small = [{ ...refund, args: { order: "A1", amount: 5 } }];
  const edited = await world.inbox.approve((await step(small)).request.id, { by: "ana", args: refund.args });
  expect(edited).toMatchObject({ status: "waiting", calls: [{ requirements: [{ quorum: 2 }] }] });
  expect((await step(small)).status).toBe("pending");
  expect(world.ran()).toEqual([]);
});

test("a requirement added after approval asks again", async () => {
  const world = await newWorld();
  const { request } = await (await world.open()).step([refund]);
  await world.inbox.approve(request.id, { by: "ana" });
  const again = await (await world.open({ policy: twoOfFinance })).step([refund]);
  expect(again.request).toMatchObject({ status: "waiting", note: expect.stringContaining("requires more") });
  expect(again.request.id).not.toBe(request.id);
  expect(world.ran()).toEqual([]);
});

test("a run that claims under a policy that names other approvers needs theirs too", async () => {
  const world = await newWorld();
  const policy = { require: [{ tool: "refund", approvers: ["finance"] }] };
  const { run, step } = await world.open({ policy });
  await world.inbox.approve((await step([refund])).request.id, { by: finance("bob") });
  const stricter = run.child({ policy: { require: [{ tool: "refund", approvers: ["legal"] }] } });
  const claim = () => stricter.execute([refund], { key: "step", waitMs: 0 });
  const { request } = await claim();
  expect([request.status, world.ran()]).toEqual(["waiting", []]);
  await world.inbox.approve(request.id, { by: { name: "lee", groups: ["legal"] } });
  expect([(await claim()).status, world.ran()]).toEqual(["pending", []]);
  await world.inbox.approve(request.id, { by: finance("bob") });
  expect([statuses(await claim()), world.ran()]).toEqual([["succeeded"], ["refund"]]);
});

test("one person's retry of a two-person call is one vote, and only those who voted again are credited", async () => {
  const world = await newWorld();
  const result = (_, { attempt }) => (attempt === 1 ? Promise.reject(new OutcomeUnknown()) : "paid");
  const { step } = await world.open({ policy: twoOfFinance, changes: { refund: { result } } });
  const first = (await step([refund])).request;
  for (const name of ["bob", "cyd"]) await world.inbox.approve(first.id, { by: finance(name) });
  const [{ id }] = (await step([refund])).results;

  const retry = () => world.inbox.resolve(id, { by: finance("bob"), outcome: "retry" });
  for (const card of [await retry(), await retry()])
    expect(card).toMatchObject({ status: "waiting", approvedBy: ["bob"] });
  const { request } = await step([refund]);
  expect(request).toMatchObject({ status: "waiting", note: expect.stringContaining("may have taken effect") });
  await world.inbox.approve(request.id, { by: finance("bob") });
  expect([(await step([refund])).status, world.ran()]).toEqual(["pending", ["refund"]]);

  await world.inbox.approve(request.id, { by: finance("dee") });
  expect((await step([refund])).results[0].resolution).toMatchObject({ status: "succeeded" });
  expect((await world.eventsOf("call.running")).map(({ by }) => by)).toEqual(["bob, cyd", "bob, dee"]);
});
