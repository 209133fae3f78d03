import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { openOn } from "../support/stores.js";
import { REFUND, serving, startReceiver } from "./receiver.js";
import { newOffice, refund } from "./slack/office.js";

const RULE = { tool: "refund", approvers: "finance", remind: "200ms", escalate: { after: "400ms", to: "cfo" } };

test("a reminder and an escalation are each sent once, by two servers and across a restart", async () => {
  const [store, receiver, phone] = [join(scratchFolder(), "store.db"), await startReceiver(), await startReceiver()];
  const serve = () => serving(store, { webhooks: [receiver.webhook()], ntfy: { url: `${phone.url}/topic` } });
  await (await serve()).stop();
  const { step, inbox, ran } = await openOn(store, { policy: { require: RULE } });
  const { request } = await step([REFUND]);

  const servers = await Promise.all([serve(), serve()]);
  await Promise.all([receiver.got(3), phone.got(3)]);
  await Promise.all([servers[0].drained(), servers[0].drained("ntfy")]);
  await Promise.all(servers.map((server) => server.stop()));
  const restarted = await serve();
  await inbox.deny(request.id, { by: "cfo" });
  await Promise.all([restarted.drained(), restarted.drained("ntfy")]);
  expect(receiver.types()).toEqual(["request.waiting", "request.reminded", "request.escalated", "request.decided"]);
  expect(phone.posts.map(({ title }) => title)).toEqual(["Approval needed", ...Array(2).fill("Approval still needed")]);
  expect(ran()).toEqual([]);
});

test("in Slack, an escalation is a reply to the message, and reaches its group's channel, which can approve", async () => {
  const { slack, hold, messageOf, person, ran } = await newOffice({
    settings: { channels: { cfo: "C0CFO" } },
    policy: { require: { ...RULE, remind: undefined } },
  });
  const cyd = await person("cyd", { groups: ["cfo"] });
  const { request, finish } = await hold(refund);
  const [general, theirs] = [await messageOf(request), await messageOf(request, "C0CFO")];
  await expect
    .poll(() => slack.messages.filter(({ thread_ts }) => thread_ts === general.ts))
    .toMatchObject([{ text: expect.stringContaining("escalated"), reply_broadcast: "true" }]);
  await cyd.press(theirs, "approve");
  await finish();
  expect(ran()).toEqual([refund]);
});
