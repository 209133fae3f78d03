import { expect, test } from "vitest";
import { axeViolations } from "./axe.js";
import { newDesk, weather } from "./desk.js";

const refund = (amount) => ({ tool: "refund", args: { order: "<b>A1</b>", amount } });
const CAP = { name: "refunds", tool: "refund", sum: "args.amount", by: "args.order", max: 500, per: "1d" };

test("the card and the list show what is used of a budget, and only an admin can reset it", async () => {
  const desk = await newDesk({ policy: { mode: "open", budgets: CAP } });
  await desk.addPerson("boss", { admin: true });
  await desk.hold(refund(450));
  const ana = await desk.open((await desk.hold(refund(100))).request);
  await ana.sees(
    /refunds for <b>A1<\/b>: 450 of 500 per 1d used, and this call adds 100, which is over\s+450 by refund/,
  );
  await ana.go("limits");
  await ana.sees(/450 of 500 per 1d/);
  expect(await ana.page.getByRole("button", { name: "Reset" }).count()).toBe(0);

  const { page, button, sees } = await desk.open("limits", { name: "boss", phone: true });
  await sees(/450 of 500/);
  expect(await axeViolations(page)).toEqual([]);
  await button("Reset refunds for <b>A1</b>").click();
  await page.getByLabel("Reason").fill("It bounced.");
  await button("Reset").click();
  await sees(/Nothing is used/);
  expect(await desk.eventsOf("budget.reset")).toMatchObject([{ used: 450, reason: "It bounced." }]);
});

test("a person pauses their agents, sees a banner while it lasts, unpauses, and withdraws their requests", async () => {
  const desk = await newDesk({ policy: { mode: "open", ask: "refund" } });
  const { page, button, armed, sees } = await desk.open("limits");
  await button("Pause…").click();
  await page.getByLabel("Reason").fill("An incident.");
  await button("Pause").click();
  await sees(/Paused [^.]+\. \S*ana has paused every agent of ana: An incident\./);
  const held = await desk.hold(weather("Oslo"));
  expect([held.status, desk.ran()]).toEqual(["pending", []]);

  await button("Unpause every agent of ana").click();
  await armed("Unpause");
  await button("Unpause").click();
  await expect.poll(() => page.locator(".pauses .notice").count()).toBe(0);
  expect((await held.finish()).status).toBe("done");

  const asked = await desk.hold(refund(1));
  await button("Withdraw requests…").click();
  await page.getByLabel("Agent", { exact: true }).fill("suport");
  await sees("Your inbox has no request from an agent of that name.");
  await page.getByLabel("Agent", { exact: true }).fill("");
  await sees("This applies to every agent of ana. Your inbox has 1 such request.");
  await page.keyboard.press("Enter");
  await page.getByLabel("Reason").fill("A runaway loop.");
  await button("Withdraw").click();
  await sees(/Withdrew 1 request\./);
  expect((await asked.finish()).results).toMatchObject([{ status: "cancelled" }]);
  expect(await desk.eventsOf("call.cancelled")).toMatchObject([{ reason: "A runaway loop." }]);
});
