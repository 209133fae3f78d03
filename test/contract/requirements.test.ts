import { expect, test } from "vitest";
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
