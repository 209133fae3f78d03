import { describe, expect, test } from "vitest";
import { decision, refund, statuses } from "../../support/world.js";
import { newDesk, weather } from "./desk.js";

const TWO_PEOPLE = { require: [{ tool: "refund", approvers: ["ana", "bo", "cy"], quorum: 2 }] };

describe("while a card is open", () => {
  test("arrivals and an answer from elsewhere move nothing and lose no text", async () => {
    const desk = await newDesk();
    const [above, held] = [await desk.hold(weather("Oslo")), await desk.hold(refund)];
    const ana = await desk.open(held.request, { clock: true });
    await ana.button("Edit").click();
    await ana.field("order").fill("B2");
    await ana.sees("What will run");
    await ana.reason.fill("half a thought");
    const row = ana.rows.filter({ hasText: "refund" });
    await row.hover();
    const things = [row, ana.field("order"), ana.reason, ana.button("Deny"), ana.button("Approve edit")];
    const places = () => Promise.all(things.map((each) => each.boundingBox()));
    const before = await places();

    await desk.hold(weather("Rome"));
    await expect.poll(() => ana.page.title()).toBe("(3) Holdpoint");
    await desk.inbox.approve(above.request.id, { by: "bo" });
    await desk.inbox.deny(held.request.id, { by: "bo", reason: "Refunded already" });
    await ana.sees("Denied by bo: “Refunded already”");
    await expect.poll(() => ana.page.title()).toBe("(1) Holdpoint");
    await ana.wait(10_000);

    expect(await places()).toEqual(before);
    expect([await ana.field("order").inputValue(), await ana.reason.inputValue()]).toEqual(["B2", "half a thought"]);
    expect(await ana.button("Approve edit").isEnabled()).toBe(false);
    await ana.card.hover();
    await ana.wait(10_000);
    await expect.poll(() => ana.rows.count()).toBe(2);
  });

  test("somebody else's edit is never approved unseen", async () => {
    const desk = await newDesk({ policy: TWO_PEOPLE });
    const held = await desk.hold(refund);
    const ana = await desk.open(held.request);
    await ana.armed("Approve");
    await ana.button("Approve").hover();
    await ana.page.mouse.down();
    const edit = { decision: "approve", args: { order: "A1", amount: 5000 } };
    await desk.inbox.decide(held.request.id, decision(held.request, "bo", edit));
    await ana.sees("It was edited by bo");
    await ana.page.mouse.up();
    await ana.page.keyboard.press("Control+Enter");
    expect(await ana.card.textContent()).not.toContain("5000");

    await ana.button("Show it as it is now").click();
    await ana.sees("5000", ana.card);
    await ana.sees("Approved so far by bo");
    expect(ana.decisionsSent()).toBe(0);
    await ana.answer("Approve");
    await held.finish();
    expect(desk.effects()).toEqual([{ tool: "refund", args: edit.args }]);
  });

  test("a tab that missed the edit decides on the card it shows, and is refused", async () => {
    const desk = await newDesk({ policy: TWO_PEOPLE });
    const held = await desk.hold(refund);
    const ana = await desk.open(held.request, { deaf: true });
    await ana.armed("Approve");
    const edit = { decision: "approve", args: { order: "A1", amount: 5000 } };
    await desk.inbox.decide(held.request.id, decision(held.request, "bo", edit));

    expect(await ana.answer("Approve")).toMatchObject({ code: "stale_fingerprint" });
    await ana.sees("It was edited by bo");
    expect((await held.finish()).status).toBe("pending");
    expect(desk.effects()).toEqual([]);
  });

  test("approving a denied request from an old tab leaves the next one waiting", async () => {
    const desk = await newDesk();
    const first = await desk.hold(refund);
    const ana = await desk.open(first.request, { deaf: true });
    await ana.armed("Approve");
    await desk.inbox.deny(first.request.id, { by: "bo" });
    const second = await desk.hold(refund);

    expect(await ana.answer("Approve")).toMatchObject({ code: "already_decided" });
    await ana.sees("Your answer came too late. Denied by bo.");
    expect(statuses(await first.finish())).toEqual(["denied"]);
    expect((await second.finish()).status).toBe("pending");
    expect(desk.effects()).toEqual([]);
  });

  test("a second click or key press does not land on the next card", async () => {
    const desk = await newDesk();
    const [first, second] = [await desk.hold(weather("Oslo")), await desk.hold(weather("Rome"))];
    const ana = await desk.open(first.request, { clock: true });
    await ana.armed("Approve");
    await expect.poll(() => ana.rows.count()).toBe(2);
    await ana.stopTime();
    await ana.answer("Approve");
    await ana.sees("Rome", ana.card);

    // Long enough to be drawn and seen whole, and too short to be read.
    for (const ms of [150, 150]) {
      await ana.wait(ms);
      await ana.button("Approve").hover();
    }
    const { mouse, keyboard } = ana.page;
    await mouse.down();
    await mouse.up();
    await keyboard.press("Control+Enter");
    // A press that began too early does not count by being held.
    await mouse.down();
    await ana.page.clock.resume();
    await ana.armed("Approve");
    await mouse.up();

    await ana.answer("Deny");
    expect(ana.decisionsSent()).toBe(2);
    await first.finish();
    expect(statuses(await second.finish())).toEqual(["denied"]);
    expect(desk.effects()).toEqual([weather("Oslo")]);
  });

  test("a vote that is not the last leaves the card open, and says so", async () => {
    const desk = await newDesk({ policy: TWO_PEOPLE });
    const held = await desk.hold(refund);
    const ana = await desk.open(held.request);
    await ana.sees("2 people from ana, bo or cy");
    await ana.answer("Approve");
    await ana.sees("You have approved, and it waits for others");
    expect((await held.finish()).status).toBe("pending");
    await desk.inbox.approve(held.request.id, { by: "cy" });
    await ana.sees("Approved by ana and cy.");
  });
});

describe("the connection", () => {
  test("a restart of the server is shown, loses no text, and is caught up with", async () => {
    const desk = await newDesk();
    const held = await desk.hold(refund);
    const ana = await desk.open(held.request);
    await ana.reason.fill("Not today");
    await desk.stopServer();
    await ana.button("Deny").click();
    await ana.sees("Sending it again is safe");
    await ana.sees("Offline");
    await desk.hold(weather("Oslo"));

    await desk.startServer();
    await ana.sees("Oslo", ana.rows.last());
    await ana.answer("Deny");
    expect((await held.finish()).results[0].message).toContain("Not today");
  });

  test("more tabs than a browser has connections all stay live", async () => {
    const desk = await newDesk();
    const ana = await desk.open("");
    const tabs = [ana.page];
    while (tabs.length < 7) {
      const tab = await ana.page.context().newPage();
      await tab.goto(desk.url);
      await tab.getByText("Nothing is waiting").waitFor();
      tabs.push(tab);
    }
    await tabs.pop().close();
    await desk.hold(refund);
    for (const tab of tabs) await expect.poll(() => tab.title()).toBe("(1) Holdpoint");
  });
});

describe("notifications", () => {
  test("come only once asked for, name no argument, and their link decides nothing", async () => {
    const desk = await newDesk();
    const ana = await desk.open("settings");
    const { page } = ana;
    // A headless browser has no desktop to show them on, may refuse them outright, and always has the focus.
    await page.addInitScript(() => {
      document.hasFocus = () => false;
      window.shown = [];
      window.Notification = class extends Notification {
        static permission = "default";
        static requestPermission = async () => (window.Notification.permission = "granted");
        constructor(...given) {
          super(...given);
          window.shown.push(this);
        }
      };
    });
    await page.reload();
    await desk.hold(weather("Oslo"));
    await expect.poll(() => page.title()).toBe("(1) Holdpoint");
    await page.getByRole("radiogroup", { name: "Notifications" }).getByLabel("On").check();
    const held = await desk.hold(refund);

    const shown = () => page.evaluate(() => window.shown.map(({ title, body }) => [title, body]));
    await expect.poll(shown).toEqual([["Approval needed: refund", "ana"]]);
    await page.evaluate(() => window.shown[0].dispatchEvent(new Event("click")));
    await ana.sees("500", ana.card);
    expect(page.url()).toBe(`${desk.url}#/requests/${held.request.id}`);

    for (const method of ["GET", "HEAD"]) expect((await page.request.fetch(page.url(), { method })).ok()).toBe(true);
    await page.reload();
    await ana.armed("Approve");
    expect((await held.finish()).status).toBe("pending");
  });
});
