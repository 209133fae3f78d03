import { beforeAll, describe, expect, test } from "vitest";
import { approvalsRoute } from "./approvals-route.js";
import { loadSdk, newShop } from "./chat.js";

const matching = (pattern) => expect.stringMatching(pattern);

describe.each(["ai-6", "ai"])("%s", (name) => {
  let sdk;
  beforeAll(async () => {
    sdk = await loadSdk(name);
    return sdk.unload;
  });
  async function asked(amount, options) {
    const shop = await newShop(sdk, options);
    const tab = shop.tab();
    await tab.send(`Refund ${amount}.`);
    return { shop, tab };
  }

  test("the stock approval is the user's decision, and a replay of it pays nothing more", async () => {
    const { shop, tab } = await asked(500);
    const other = tab.copy();
    await Promise.all([tab.click(true), other.click(true)]);
    for (const each of [tab, other]) expect(each.parts()).toMatchObject([{ output: { refunded: 500 } }]);
    expect(await shop.gate.inbox.list({ status: "all" })).toMatchObject([{ outcome: { by: "ana" } }]);
    expect(shop.paid).toEqual([500]);
  });

  test("without the option it approves nothing, and the page asks again", async () => {
    const { shop, tab } = await asked(500, { user: undefined, browser: true, waitMs: 0 });
    await tab.click(true);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "approval-requested" }], []]);
  });

  test("a denial is output-denied, and only the model gets Holdpoint's words, then and later", async () => {
    const { shop, tab } = await asked(500);
    await tab.click(false, "Too much.");
    const told = [matching(/a person denied it.*They said: Too much\./s)];
    expect([tab.parts(), shop.told()]).toMatchObject([[{ state: "output-denied" }], told]);
    await tab.send("Why?");
    expect([shop.told(), shop.paid]).toEqual([told, []]);
    expect(shop.wire.join()).not.toMatch(/did not run|another way/);
  });

  test("a rule's text stays on the server", async () => {
    const { shop, tab } = await asked(9999);
    expect(tab.parts()).toMatchObject([name === "ai" ? { state: "output-denied" } : { errorText: "Not allowed." }]);
    expect(shop.told()).toEqual([matching(/policy blocks it.*Suspected fraud/s)]);
    expect(shop.wire.join()).not.toMatch(/9000|fraud|policy/);
  });

  test("a customer cannot approve for finance, and after finance's edit the page has the amount that ran", async () => {
    const { shop, tab } = await asked(5000);
    for (const _ of [1, 2]) await tab.click(true);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "approval-requested" }], []]);
    await shop.financeApproves({ args: { order: "A1", amount: 2500 } });
    await tab.click(true);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "output-available", input: { amount: 2500 } }], [2500]]);
  });

  test("a customer's no withdraws a request that is finance's to decide", async () => {
    const { shop, tab } = await asked(5000);
    await tab.click(false);
    expect([await shop.finance().list(), shop.told()]).toEqual([[], [matching(/cancelled before it started/)]]);
  });

  test.each([
    ["another fingerprint", (part) => Object.assign(part.callProviderMetadata.holdpoint, { fingerprint: "f" })],
    ["no fingerprint", (part) => delete part.callProviderMetadata.holdpoint.fingerprint],
    ["other arguments", (part) => Object.assign(part.input, { amount: 900 })],
  ])("a history with %s approves nothing", async (_, forge) => {
    const { shop, tab } = await asked(500);
    forge(tab.parts()[0]);
    await tab.click(true);
    expect([shop.paid, await shop.gate.inbox.list()]).toMatchObject([[], [{ status: "waiting" }]]);
  });

  test("a second customer can do nothing with the first's history", async () => {
    const { shop, tab } = await asked(500);
    for (const approved of [true, false]) await tab.copy("eve").click(approved);
    expect([shop.paid, await shop.gate.inbox.list()]).toMatchObject([[], [{ owner: "ana" }]]);
  });

  test("a stale tab's model hears of the payment, and asks for no second one", async () => {
    const { shop, tab } = await asked(5000);
    const stale = tab.copy();
    await shop.financeApproves();
    await tab.click(true);
    for (const text of ["Any news?", "Thanks."]) {
      await stale.send(text);
      expect(shop.told()).toEqual([matching(/ran and succeeded.*5000/s)]);
    }
    expect([shop.paid, await shop.finance().list()]).toEqual([[5000], []]);
  });

  /** The tab as it would be if its connection had dropped just after the call's arguments arrived. */
  function cutOff(tab) {
    const { parts } = tab.chat.messages.at(-1);
    parts.length = parts.findIndex(sdk.ai.isToolUIPart) + 1;
    Object.assign(parts.at(-1), { state: "input-available", output: undefined });
  }

  test.each([
    ["writes again", "Hello?"],
    ["tries again", undefined],
  ])("when a stream breaks off before the result and the user %s, the model hears of the payment", async (_, text) => {
    const { shop, tab } = await asked(5);
    cutOff(tab);
    await tab.send(text);
    expect([shop.told(), shop.paid]).toEqual([[matching(/ran and succeeded/)], [5]]);
  });

  test("a background request survives a stream that breaks off", async () => {
    const { shop, tab } = await asked(5000, { background: ["refund"] });
    cutOff(tab);
    await tab.send("Hello?");
    await shop.financeApproves();
    await tab.send("Any news?");
    expect([shop.told(), shop.paid]).toEqual([[matching(/ran and succeeded/)], [5000]]);
  });

  test("a paused turn whose provider metadata the app did not keep is asked again, and then paid", async () => {
    const { shop, tab } = await asked(500);
    delete tab.parts()[0].callProviderMetadata;
    await tab.click(true);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "approval-requested" }], []]);
    await tab.click(true);
    expect(shop.paid).toEqual([500]);
  });

  test("a page's error for a call that was paid does not reach the model", async () => {
    const { shop, tab } = await asked(500);
    const stale = tab.copy();
    await tab.click(true);
    stale.parts()[0].input.amount = 400;
    await stale.click(true);
    expect(shop.told()).toEqual([matching(/ran and succeeded.*500/s)]);
    await stale.send("Any news?");
    expect([shop.told(), shop.paid]).toEqual([[matching(/ran and succeeded.*500/s)], [500]]);
  });

  test("a secret that an approver types while the stream waits does not reach the page", async () => {
    const shop = await newShop(sdk, { waitMs: Infinity, tools: { refund: { secrets: ["order"] } } });
    const sending = shop.tab().send("Refund 5000.");
    await expect.poll(() => shop.finance().list()).toHaveLength(1);
    await shop.financeApproves({ args: { order: "hunter2", amount: 2500 } });
    await sending;
    expect([shop.paid, shop.wire.join()]).toEqual([[2500], expect.not.stringContaining("hunter2")]);
  });

  test("writing while finance decides withdraws the card", async () => {
    const { shop, tab } = await asked(5000);
    await tab.send("Never mind.");
    expect([await shop.finance().list(), shop.told()]).toEqual([[], [matching(/cancelled before it started/)]]);
  });

  test("the same POST twice pays an allowed refund once", async () => {
    const shop = await newShop(sdk);
    const messages = [{ id: "m1", role: "user", parts: [{ type: "text", text: "Refund 5." }] }];
    await Promise.all([shop.post("ana", messages), shop.post("ana", messages)]);
    expect([shop.paid, shop.wire]).toEqual([[5], Array(2).fill(expect.stringContaining('"refunded":5'))]);
  });

  test.each(["a webhook's handler", "the next message"])("%s runs a background approval, once", async (runner) => {
    const { shop, tab } = await asked(5000, { background: ["refund"], waitMs: Infinity });
    const runApproved = () => sdk.runApproved(shop.runOf("ana"), { tools: shop.tools });
    await tab.send("Meanwhile, what are your hours?");
    await runApproved();
    expect([tab.parts(), shop.told(), shop.paid]).toMatchObject([
      [{ output: "Sent for approval." }],
      [matching(/has not run yet: it was sent for approval/)],
      [],
    ]);
    await shop.financeApproves({ args: { order: "A1", amount: 2500 } });
    if (runner !== "the next message") await Promise.all([runApproved(), runApproved()]);
    expect(shop.paid).toEqual(runner === "the next message" ? [] : [2500]);
    await tab.send("Any news?");
    expect([shop.told(), shop.paid]).toEqual([[matching(/changed this call.*succeeded.*2500/s)], [2500]]);
    expect(await shop.gate.resumable()).toEqual([]);
  });

  test("the model hears that a background call was denied", async () => {
    const { shop, tab } = await asked(5000, { background: ["refund"] });
    await shop.finance().deny((await shop.finance().list())[0].id, { reason: "No receipt." });
    await tab.send("Any news?");
    expect([shop.told(), shop.paid]).toEqual([[matching(/They said: No receipt/)], []]);
    expect(await shop.gate.resumable()).toEqual([]);
  });

  describe("the approvals route", () => approvalsRoute(asked));
});
