// What `useApprovals` and its card do, through the real route and the SDK's own chat client.
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ApprovalCard } from "../../src/react/index.js";

const LIST = { action: "list" };
const latest = async (shop) => (await shop.approvals(LIST)).requests.at(-1);
const edit = (change) => ({ args: { order: "A1", amount: 500, ...change } });

function answer(shop, { id, fingerprint, calls }, given, headers) {
  const answers = [{ call: calls[0].id, decision: "approve", ...given }];
  return shop.approvals({ action: "decide", request: id, fingerprint, answers }, headers);
}

export function approvalsRoute(asked) {
  test("an edit is paid once though two tabs resume, and no rule or description reaches them", async () => {
    const { shop, tab } = await asked(500);
    const [other, request] = [tab.copy(), await latest(shop)];
    expect(request).toMatchObject({ state: "asking", calls: [{ editable: ["amount"] }] });
    for (const [change, issue] of [
      [{ order: "B2" }, { path: ["order"], message: "cannot be changed" }],
      [{ amount: -1 }, { path: ["amount"] }],
      [{ amount: 9999 }, { message: "That change is not allowed." }],
    ]) {
      expect(await answer(shop, request, edit(change))).toMatchObject({ error: { details: { issues: [issue] } } });
    }
    const { requests } = await answer(shop, request, edit({ amount: 300 }));
    await Promise.all([tab.resume(requests), other.resume(requests)]);
    for (const each of [tab, other]) expect(each.parts()).toMatchObject([{ input: { amount: 300 } }]);
    expect(shop.paid).toEqual([300]);
    expect(shop.wire.join()).not.toMatch(/9000|fraud|mode: |Words for the model/);
  });

  test("a denial's reason reaches the model, and the part is output-denied", async () => {
    const { shop, tab } = await asked(500);
    await tab.resume((await answer(shop, await latest(shop), { decision: "deny", reason: "Too much." })).requests);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "output-denied" }], []]);
    expect(shop.told()[0]).toContain("Too much.");
  });

  test("an edit that needs finance waits for finance, whose decision ends the page's wait", async () => {
    const { shop, tab } = await asked(500);
    const { version, requests } = await answer(shop, await latest(shop), edit({ amount: 5000 }));
    expect(requests).toMatchObject([{ state: "waiting", waitingFor: ["finance"], calls: [{ editable: [] }] }]);
    expect((await answer(shop, requests[0], {})).status).toBe(404);
    const waiting = shop.approvals({ ...LIST, after: version });
    await shop.financeApproves({ fingerprint: requests[0].fingerprint });
    await tab.resume((await waiting).requests);
    expect(shop.paid).toEqual([5000]);
    expect(shop.wire.join()).not.toMatch(/fay|args\.amount/);
  });

  test("resuming is never a decision, even by a page that wrongly thinks that one was made", async () => {
    const { shop, tab } = await asked(500);
    await tab.resume([{ ...(await latest(shop)), state: "closed" }]);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "approval-requested" }], []]);
  });

  test("only its owner, with JSON and the current fingerprint, can answer or withdraw a request", async () => {
    const { shop, tab } = await asked(500);
    const [request, eve] = [await latest(shop), { user: "eve" }];
    const withdraw = { action: "withdraw", request: request.id };
    const refused = await Promise.all([
      answer(shop, request, {}, {}),
      answer(shop, request, {}, eve),
      shop.approvals(withdraw, eve),
      answer(shop, request, {}, { user: "ana", "content-type": "text/plain" }),
      answer(shop, { ...request, fingerprint: "old" }, {}),
      answer(shop, request, { remember: { scope: "owner" } }),
      answer(shop, request, { reason: "x".repeat(2 ** 20) }),
    ]);
    expect(refused.map(({ status }) => status)).toEqual([401, 404, 404, 415, 409, 400, 413]);
    expect((await shop.approvals(LIST, eve)).requests).toEqual([]);
    await tab.resume((await shop.approvals(withdraw)).requests);
    expect([tab.parts(), shop.paid]).toMatchObject([[{ state: "output-denied" }], []]);
  });

  test("a repeated call's card says that it ran before, and always allow spares the third a card", async () => {
    const { shop, tab } = await asked(500);
    await tab.click(true);
    await tab.send("Refund 500.");
    const approval = await latest(shop);
    expect(renderToStaticMarkup(createElement(ApprovalCard, { approval }))).toMatch(/same call was made .*, and ran\./);
    await tab.resume((await answer(shop, approval, { remember: true })).requests);
    await tab.send("Refund 500.");
    expect(shop.paid).toEqual([500, 500, 500]);
  });

  test("a look at the list runs a background approval, once", async () => {
    const { shop } = await asked(5000, { background: ["refund"] });
    expect(await latest(shop)).toMatchObject({ state: "waiting", background: true });
    await shop.financeApproves();
    await Promise.all([latest(shop), latest(shop)]);
    expect([await latest(shop), shop.paid]).toMatchObject([{ calls: [{ status: "succeeded" }] }, [5000]]);
  });
}
