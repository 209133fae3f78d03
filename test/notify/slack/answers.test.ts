import { expect, test } from "vitest";
import { changeAccount } from "../../../src/accounts/accounts.js";
import { CLI, start } from "../../support/processes.js";
import { textOf } from "./block-kit.js";
import { buttonsOn, memberOf } from "./member.js";
import { newOffice, reads, refund } from "./office.js";

const actionsOn = (message) => buttonsOn(message).map((button) => button.action_id);
const finance = { groups: ["finance"] };
const twoOfFinance = { require: [{ tool: "refund", approvers: ["finance"], quorum: 2, notOwner: true }] };

test("a click approves, and the call runs once though the click reaches two servers", async () => {
  const { slack, ask, ana, ran, anotherServer } = await newOffice({ policy: { ask: ["refund"] } });
  await anotherServer();
  await expect.poll(() => slack.connections().length).toBe(2);
  const { message, request, finish } = await ask(refund);
  expect(textOf(message.blocks)).toMatch(/^Approval needed\nrefund irreversible, high risk\n.*"amount": 500/s);
  expect(textOf(message.blocks)).toContain("Held by ask: refund");
  expect(textOf(message.blocks)).toContain("From support-bot, for ana");
  expect(buttonsOn(message).at(-1).url).toMatch(new RegExp(`^https://approvals.example.com/.*${request.id}$`));

  const click = ana.clickOn(message, "approve");
  await Promise.all([slack.deliver(click), slack.deliver(click)]);
  expect(await finish()).toMatchObject([{ status: "succeeded" }]);
  await reads(message).toMatch(/^Approved\n.*Approved by ana/s);
  expect(actionsOn(message)).toEqual(["card"]);
  expect({ ran: ran(), posts: slack.messages.length }).toEqual({ ran: [refund], posts: 1 });
});

test("a denial takes its reason to the model, and a later approval changes nothing", async () => {
  const { ask, ana, ran } = await newOffice();
  const { message, finish } = await ask(refund);
  const stale = structuredClone(message);
  await (await ana.open(message, "deny")).fill("Reason", "Offer a voucher.").submit();
  expect(await finish()).toMatchObject([{ status: "denied", message: expect.stringContaining("Offer a voucher.") }]);
  await reads(message).toMatch(/^Denied\n.*Denied by ana\nReason Offer a voucher\./s);
  expect(await ana.told(stale, "approve")).toBe("This request was already decided by ana.");
  expect(ran()).toEqual([]);
});

test("whoever may not decide changes nothing, and is told privately", async () => {
  const { slack, site, ask, person } = await newOffice({ policy: twoOfFinance });
  const [owner, fay, gus] = [await person("ana", finance), await person("fay", finance), await person("gus", finance)];
  const outsider = await person("olga", { admin: true });
  const { message, path } = await ask(refund);
  const form = await gus.open(message, "deny");
  await changeAccount(site.store, "gus", { disabled: true });
  expect((await form.submit()).text()).toContain("No enabled Holdpoint account");

  for (const action of ["approve", "deny", "edit"]) {
    expect(await memberOf(slack, "U0NOBODY").told(message, action)).toContain("your Slack member id, U0NOBODY");
    expect(await memberOf(slack, "U0FAY", "T0GUEST").told(message, action)).toContain("own workspace");
    expect(await gus.told(message, action)).toContain("No enabled Holdpoint account");
    expect(await outsider.told(message, action)).toContain("not for olga to decide");
  }
  for (const action of ["approve", "edit"]) expect(await owner.told(message, action)).toContain("other than its owner");

  slack.overrides["chat.postEphemeral"] = () => ({ body: { ok: false, error: "user_not_in_channel" } });
  expect((await outsider.open(message, "approve")).text()).toContain("not for olga to decide");
  expect(await fay.web.get(path)).toMatchObject({ status: "waiting", calls: [{ approvedBy: [] }] });
  expect(slack.messages).toHaveLength(1);
});

test("one person counts once, from Slack, the web and the CLI", async () => {
  const { site, ask, person, ran } = await newOffice({ policy: twoOfFinance });
  const [fay, gus] = [await person("fay", finance), await person("gus", finance)];
  const { message, request, path, finish } = await ask(refund);

  expect(await fay.told(message, "approve")).toContain("still waits for other approvers");
  await reads(message).toContain("Approved by fay\nStill needs 1 more, from gus");
  await fay.web.post(`${path}/approve`);
  const env = { HOLDPOINT_URL: site.url, HOLDPOINT_KEY: fay.web.token };
  const cli = await start(process.execPath, [CLI, "approve", request.id], { env }).ended;
  expect(cli).toMatchObject({ code: 0 });
  await fay.told(message, "approve");
  expect(await fay.web.get(path)).toMatchObject({ status: "waiting", calls: [{ approvedBy: ["fay"] }] });

  await gus.press(message, "approve");
  await finish();
  await reads(message).toMatch(/^Approved\n.*Approved by fay, gus/s);
  expect(ran()).toEqual([refund]);
});

test("a message or a modal from before an edit decides nothing", async () => {
  const { ask, person, ran } = await newOffice({ policy: twoOfFinance });
  const [fay, gus] = [await person("fay", finance), await person("gus", finance)];
  const { message, path, finish } = await ask(refund);
  const stale = structuredClone(message);
  const forms = [await gus.open(message, "edit"), await gus.open(message, "deny")];
  const args = { order: "A1", amount: 9000 };
  await fay.web.post(`${path}/approve`, { args });

  expect(await gus.told(stale, "approve")).toContain("has changed");
  for (const form of forms) expect((await form.submit()).text()).toContain("has changed");
  expect(await fay.web.get(path)).toMatchObject({ status: "waiting", calls: [{ approvedBy: ["fay"] }] });

  await reads(message).toMatch(/"amount": 9000.*Edited by fay, from {"amount":500}/s);
  await gus.press(message, "approve");
  await finish();
  expect(ran()).toEqual([{ tool: "refund", args }]);
});

test("what does not fit can be denied from Slack, and approved only on the card", async () => {
  const { slack, ask, ana, ran } = await newOffice();
  const long = { tool: "post", args: { text: `${"x".repeat(12_000)} and then some`, visibility: "public" } };
  const one = await ask(long);
  const many = await ask(...Array.from({ length: 32 }, () => refund));
  for (const { message, request } of [one, many]) {
    expect(textOf(message.blocks)).toContain("can be approved only on its card");
    expect(actionsOn(message)).toEqual(["deny", "card"]);
    // As a server of another version might have posted it.
    const value = `${request.id}/${request.fingerprint}/${request.calls.map((call) => call.id)}/`;
    const elements = ["approve", "edit"].map((action_id) => ({ action_id, value }));
    for (const { action_id } of elements) {
      expect(await ana.told({ ...message, blocks: [{ type: "actions", elements }] }, action_id)).toContain("too long");
    }
  }
  await (await ana.open(many.message, "deny")).submit();
  await ana.web.post(`${one.path}/approve`);
  await Promise.all([one.finish(), many.finish()]);
  expect(ran()).toEqual([long]);

  slack.messageBytes = 3000;
  const refused = await ask({ tool: "post", args: { text: "y".repeat(4000) } });
  expect(actionsOn(refused.message)).toEqual(["deny", "card"]);
});

test("each channel shows its own group's calls, and approves no others", async () => {
  const { slack, hold, messageOf, person, ana, ran } = await newOffice({
    settings: { channels: { finance: "C0FINANCE", ops: "C0OPS" } },
    policy: { require: [{ tool: "refund", approvers: ["finance"] }] },
  });
  const [fay, both] = [await person("fay", finance), await person("bo", { ...finance, admin: true })];
  const weather = { tool: "weather", args: { city: "Oslo" } };
  const { request, finish } = await hold(refund, weather);
  const [general, theirs] = [await messageOf(request), await messageOf(request, "C0FINANCE")];
  expect(JSON.stringify(general)).not.toMatch(/refund|A1/);
  expect(JSON.stringify(theirs)).not.toMatch(/weather|Oslo/);

  expect(await both.told(general, "approve")).toContain("does not show all of the calls");
  expect(await fay.told(general, "approve")).toContain("does not show all of the calls");
  await fay.told(theirs, "approve");
  await ana.press(general, "approve");
  await finish();
  for (const message of [general, theirs]) await reads(message).toMatch(/^Approved/);
  expect({ ran: ran(), posts: slack.messages.length }).toEqual({ ran: [refund, weather], posts: 2 });
});

test("clicks are acknowledged while the store is busy, and the modal is told the result later", async () => {
  const { site, ask, ana, ran } = await newOffice();
  const [first, second] = [await ask(refund), await ask(refund)];
  const form = await ana.open(first.message, "deny");
  let release;
  await new Promise((locked) => {
    site.store.write(async () => {
      locked();
      await new Promise((resolve) => {
        release = resolve;
      });
    });
  });
  try {
    await ana.press(second.message, "approve");
    await form.send();
    expect(form.text()).toContain("Still working");
  } finally {
    release();
  }
  await expect.poll(form.text).toBe("Your answer is recorded.");
  expect([...(await first.finish()), ...(await second.finish())]).toMatchObject([
    { status: "denied" },
    { status: "succeeded" },
  ]);
  expect(ran()).toEqual([refund]);
});
