// What people do to the example. Each case has the payments that it must end with, which run.mjs counts.
import assert from "node:assert/strict";

const ASKING = "This needs your approval.";
const WAITING = "Waiting for finance.";
const savedParts = (tab, chat) =>
  tab.evaluate((key) => JSON.parse(localStorage.getItem(key)).flatMap(({ parts }) => parts), chat);

async function approve({ ask, look }) {
  const tab = await ask("Credit 500");
  await tab.shows(ASKING);
  await look(tab, "asking");
  await tab.push("Approve");
  await tab.shows("I have paid $500.");
  await tab.shows("Done.");
}

async function edit({ ask, look, order }) {
  const tab = await ask("Credit 500");
  await tab.push("Edit");
  assert.equal(await tab.getByLabel("order", { exact: true }).count(), 0);
  for (const [amount, refusal] of [
    ["9999", "That change is not allowed."],
    ["-5", "amount must be more than 0"],
  ]) {
    await tab.getByLabel("amount").fill(amount);
    await tab.push("Approve edit");
    await tab.shows(refusal);
  }
  await look(tab, "editing");
  await tab.getByLabel("amount").fill("300");
  await tab.push("Approve edit");
  await tab.shows("I have paid $300.");
  assert.match(await tab.locator(".holdpoint-card").innerText(), /amount\s+300/);
  assert.equal((await savedParts(tab, order)).find(({ input }) => input).input.amount, 300);
}

async function deny({ ask, order }) {
  const tab = await ask("Credit 500");
  await tab.getByLabel("Reason").fill("Too much.");
  await tab.push("Deny");
  await tab.shows("Nothing was paid.");
  await tab.shows("Denied.");
  await tab.say(`Credit 9999 on ${order}`);
  await tab.shows("Nothing was paid.", 2);
  const states = (await savedParts(tab, order)).flatMap(({ input, state }) => (input ? state : []));
  assert.deepEqual(states, ["output-denied", "output-denied"]);
}

async function alwaysAllow({ ask, look, order }) {
  const tab = await ask("Credit 500");
  await tab.push("Approve");
  await tab.shows("I have paid $500.");
  await tab.say(`Credit 500 on ${order}`);
  await tab.shows(/The same call was made .*, and ran\./);
  await look(tab, "repeated");
  await tab.getByLabel("Always allow").check();
  await tab.push("Approve always");
  await tab.shows("I have paid $500.", 2);
  await tab.say(`Credit 500 on ${order}`);
  await tab.shows("I have paid $500.", 3);
}

async function reload({ ask, openTab, finance, order }) {
  const tab = await ask("Credit 500");
  await tab.shows(ASKING);
  await tab.reload();
  await tab.push("Approve");
  await tab.shows("I have paid $500.");
  await tab.say(`Credit 5000 on ${order}`);
  await tab.shows(WAITING);
  await tab.close();
  await finance("Approve");
  await (await openTab(tab.context())).shows("I have paid $5000.");
}

async function twoTabs({ ask, openTab }) {
  const first = await ask("Credit 500");
  await first.shows(ASKING);
  const second = await openTab(first.context());
  await second.shows(ASKING);
  await first.push("Approve");
  for (const tab of [first, second]) await tab.shows("I have paid $500.");
}

async function staleTab({ ask, openTab, finance }) {
  const stale = await ask("Credit 5000");
  await stale.shows(WAITING);
  // As on a laptop that has slept, it hears nothing more.
  await stale.route("**/api/approvals", (route) => route.abort());
  await stale.reload();
  const live = await openTab(stale.context());
  await live.shows(WAITING);
  await finance("Approve");
  await live.shows("I have paid $5000.");
  assert.equal(await stale.getByText("I have paid").count(), 0);
  await stale.say("Any news?");
  await stale.shows("I have paid $5000.");
}

async function writingPast({ ask, order }) {
  const tab = await ask("Credit 5000");
  await tab.shows(WAITING);
  await tab.say("Never mind.");
  await tab.shows("Cancelled.");
  await tab.say(`Credit 4000 on ${order}`);
  await tab.push("Cancel request");
  await tab.shows("Nothing was paid.", 2);
}

async function doublePost({ signIn, order }) {
  const { request } = await signIn("ana");
  const messages = [{ id: "m1", role: "user", parts: [{ type: "text", text: `Credit 5 on ${order}` }] }];
  const post = async () => (await request.post("/api/chat", { data: { id: order, messages } })).text();
  for (const reply of [...(await Promise.all([post(), post()])), await post()])
    assert.match(reply, /I have paid \$5\./);
}

async function secondCustomer({ ask, signIn, order }) {
  const tab = await ask("Credit 500");
  await tab.shows(ASKING);
  const list = { data: { thread: order, action: "list" } };
  const [{ id, fingerprint, calls }] = (await (await tab.request.post("/api/approvals", list)).json()).requests;
  const { request: eve } = await signIn("eve");
  assert.deepEqual((await (await eve.post("/api/approvals", list)).json()).requests, []);
  const answers = [{ call: calls[0].id, decision: "approve" }];
  const data = { thread: order, action: "decide", request: id, fingerprint, answers };
  assert.equal((await eve.post("/api/approvals", { data })).status(), 404);

  const messages = await tab.evaluate((key) => JSON.parse(localStorage.getItem(key)), order);
  const part = messages.at(-1).parts.at(-1);
  Object.assign(part, { state: "approval-responded", approval: { ...part.approval, approved: true } });
  assert.match(await (await eve.post("/api/chat", { data: { id: order, messages } })).text(), /Nothing was paid/);
  await tab.reload();
  await tab.push("Deny");
  await tab.shows("Denied.");
}

async function chatGoesOn({ ask, look, finance }) {
  const tab = await ask("Refund 5000");
  await tab.shows(WAITING);
  await tab.say("How long will that take?");
  await tab.shows("It is with our staff.", 2);
  await look(tab, "waiting");
  await finance("Approve");
  await tab.shows("Done.");
  await tab.say("Any news?");
  await tab.shows("I have paid $5000.");
}

async function repeatedToFinance({ ask, finance, order }) {
  const tab = await ask("Credit 5000");
  await finance("Approve");
  await tab.shows("I have paid $5000.");
  await tab.say(`Credit 5000 on ${order}`);
  await finance("Deny", /The same call was made .*, and ran\./);
  await tab.shows("Nothing was paid.");
}

async function restart({ app, ask, finance, order }) {
  const tab = await ask("Refund 5000");
  await tab.shows("It is with our staff.");
  await tab.say(`Credit 500 on ${order}`);
  await tab.shows(ASKING);
  await app.kill();
  await tab.push("Approve");
  await tab.shows("The server cannot be reached.");
  await app.start();
  await tab.push("Approve");
  await tab.shows("I have paid $500.");
  await finance("Approve");
  await tab.shows("Done.", 2);
}

export const CASES = [
  ["approve", [500], approve],
  ["edit", [300], edit],
  ["deny, by the customer and by a rule", [], deny],
  ["a repeated call, and always allow", [500, 500, 500], alwaysAllow],
  ["reload, before and after a decision", [500, 5000], reload],
  ["two tabs", [500], twoTabs],
  ["a stale tab", [5000], staleTab],
  ["writing past a request, and cancelling one", [], writingPast],
  ["a double POST", [5], doublePost],
  ["a second customer", [], secondCustomer],
  ["finance approves while the chat goes on", [5000], chatGoesOn],
  ["finance sees that a call was paid before, and denies it", [5000], repeatedToFinance],
  ["a restart in between", [500, 5000], restart],
];
