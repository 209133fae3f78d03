import { expect, test } from "vitest";
import { codeOf, lookup, newWorld, refund, statuses } from "../support/world.js";

const FINANCE = { tool: "refund", approvers: ["fay", "fred"] };
const soon = { after: "1ms", to: "cfo" };

async function held(policy, child) {
  const world = await newWorld();
  const { gate, run } = await world.open({ policy });
  const { id, request } = await (child ? run.child(child) : run).execute([refund], { waitMs: 0 });
  const once = (type) => expect.poll(async () => (await world.eventsOf(type)).length).toBe(1);
  const approve = (by) => world.inbox.approve(request.id, { by });
  return { ...world, request, once, approve, resume: () => gate.resume(id, { waitMs: 0 }) };
}

test("an escalation widens who may decide, and neither decides nor lowers the quorum", async () => {
  const { approve, resume, once, eventsOf } = await held({
    require: { ...FINANCE, quorum: 2, remind: "1ms", escalate: soon },
  });
  await once("request.escalated");
  expect((await approve("cfo")).status).toBe("waiting");
  expect((await resume()).status).toBe("pending");
  await approve("fay");
  expect(statuses(await resume())).toEqual(["succeeded"]);
  expect(await eventsOf("request.escalated")).toMatchObject([{ rule: "require: refund", to: ["cfo"] }]);
  expect(await eventsOf("request.reminded")).toHaveLength(1);
});

test("nobody gains a say before the time, or from a child's rule of the same name", async () => {
  const child = { agent: "helper", policy: { mode: "open", require: { ...FINANCE, escalate: soon } } };
  const { approve, once } = await held(
    { require: { ...FINANCE, escalate: { after: "1h", to: ["cfo", "ceo"] } } },
    child,
  );
  await once("request.escalated");
  expect(await codeOf(approve("ceo"))).toMatch(/^(forbidden|not_found)$/);
  expect((await approve("cfo")).status).toBe("waiting");
});

test("an escalated rule's people also answer for a budget that names nobody", async () => {
  const { approve, resume, once } = await held({
    require: { ...FINANCE, escalate: soon },
    budgets: { name: "cap", tool: "refund", sum: "args.amount", max: 100 },
  });
  await once("request.escalated");
  await approve("cfo");
  expect(statuses(await resume())).toEqual(["succeeded"]);
});

test("an escalation that adds a call to somebody's card makes that card stale, and their next answer counts", async () => {
  const world = await newWorld();
  const require = [
    { tool: "lookup", approvers: ["cfo"] },
    { ...FINANCE, escalate: { after: "300ms", to: "cfo" } },
  ];
  const { gate, step } = await world.open({ policy: { require } });
  const { id, request } = await step([lookup, refund]);
  const { fingerprint } = request;
  // On a slow machine the escalation comes first, and this is refused.
  await world.inbox.approve(request.id, { by: "cfo", fingerprint }).catch(() => {});
  await expect.poll(async () => (await world.eventsOf("request.escalated")).length).toBe(1);

  expect(await codeOf(world.inbox.approve(request.id, { by: "cfo", fingerprint }))).toBe("stale_fingerprint");
  await world.inbox.approve(request.id, { by: "cfo" });
  expect(statuses(await gate.resume(id, { waitMs: 0 }))).toEqual(["succeeded", "succeeded"]);
});

test("an approval that is given again after an escalation counts toward the escalated rule", async () => {
  const world = await newWorld();
  const require = [
    { tool: "refund", approvers: ["cfo"] },
    { ...FINANCE, escalate: { after: "300ms", to: "cfo" } },
  ];
  const { request } = await (await world.open({ policy: { require } })).step([refund]);
  const approve = () => world.inbox.approve(request.id, { by: "cfo", fingerprint: request.fingerprint });
  await approve();
  await expect.poll(async () => (await world.eventsOf("request.escalated")).length).toBe(1);
  expect((await approve()).status).toBe("decided");
});

test("an ask and a budget can remind too", async () => {
  await (await held({ ask: { tool: "refund", remind: "1ms" } })).once("request.reminded");
  await (await held({ budgets: { name: "b", tool: "refund", max: 0, remind: "1ms" } })).once("request.reminded");
});
