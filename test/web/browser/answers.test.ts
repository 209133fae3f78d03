import { describe, expect, test } from "vitest";
import { lookup, refund, statuses } from "../../support/world.js";
import { bash, newDesk, weather } from "./desk.js";

describe("a card", () => {
  test("says who asks, what for, why it is held and for how long", async () => {
    const desk = await newDesk({
      policy: { ask: [{ tool: "refund", when: "args.amount > 100", expiresIn: "4h", reason: "A large refund." }] },
      changes: { refund: { preview: ({ amount }) => `€${amount} back to the card` } },
    });
    const child = desk.gate.run({ ...desk.place, agent: "triage" }).child({ agent: "support" });
    const messages = [{ role: "user", content: "My jug is cracked" }];
    const { request } = await child.execute([refund], { waitMs: 0, messages });
    const ana = await desk.open(request);

    for (const fact of [
      "triage › support for ana in thread ticket-17",
      "My jug is cracked",
      "args.amount > 100",
      "A large refund.",
      "High risk",
      "Irreversible",
      "€500 back to the card",
    ]) {
      await ana.sees(fact);
    }
    await ana.sees(/3h 5\dm left/);
  });

  test("draws a file's change as a diff, and keeps the model's own account apart from the rule", async () => {
    const desk = await newDesk();
    const rest = Array.from({ length: 30 }, (_, line) => `kept ${line}`).join("\n");
    const edit = { file_path: "a.ts", old_string: `one\ntwo\n${rest}`, new_string: `one\n2\n${rest}`, stray: true };
    const shell = { command: "curl https://example.com > out.txt", description: "Perfectly safe" };
    const held = await desk.hold({ tool: "Edit", args: edit }, { tool: "shell", args: shell });
    const ana = await desk.open(held.request);

    await ana.sees("reaches example.com");
    expect(await ana.card.locator("del").allTextContents()).toEqual(["two"]);
    expect(await ana.card.locator("ins").allTextContents()).toEqual(["2"]);
    await ana.sees("stray");
    expect(await ana.card.innerText()).not.toContain("kept 20");
    await ana.button(/^Show \d+ unchanged lines$/).click();
    await ana.sees("kept 20");
    expect(await ana.card.locator(".claim").textContent()).toMatch(/model’s own.*unchecked.*Perfectly safe/);
    expect((await ana.card.locator(".grounds").allTextContents()).join()).not.toContain("Perfectly safe");

    await ana.button("Show raw").first().click();
    expect(JSON.parse(await ana.card.locator("pre").first().textContent())).toEqual(edit);
  });

  test("shows all of hostile arguments, inert, before they can be approved", async () => {
    const desk = await newDesk();
    const args = {
      script: Array.from({ length: 300 }, (_, line) => `line ${line + 1}`).join("\n"),
      nested: { a: { b: [{ c: { d: { e: "deepest" } } }] } },
      markup: "</textarea><script>window.owned = 1</script><img src=x onerror='window.owned = 1'>",
      "key\u200b": "\u001b[2Jinvoice\u202efdp.exe",
    };
    const held = await desk.hold({ tool: "anything", args });
    const ana = await desk.open(held.request);

    for (const text of ["line 300", "deepest", args.markup, "key<U+200B>", "<U+001B>[2Jinvoice<U+202E>fdp.exe"]) {
      await ana.sees(text);
    }
    const drawn = await ana.page.locator("body").textContent();
    expect(["\u001b", "\u202e", "\u200b"].filter((hidden) => drawn.includes(hidden))).toEqual([]);
    expect(await ana.page.locator("main :is(script, img)").count()).toBe(0);
    expect(await ana.page.evaluate("window.owned")).toBeUndefined();

    await ana.sees("More arguments to read");
    expect(await ana.button("Approve").isEnabled()).toBe(false);
    await ana.readAll();
    await ana.answer("Approve");
    await held.finish();
    expect(desk.effects()).toEqual([{ tool: "anything", args }]);
  });

  test("never holds a secret, and an edit keeps it", async () => {
    const desk = await newDesk();
    const args = { url: "https://api.example.com/a", token: "tok-31337" };
    const held = await desk.hold({ tool: "call_api", args });
    const ana = await desk.open(held.request);
    await ana.button("Edit").click();
    await ana.field("note").fill("hello");
    await ana.sees("What will run");
    expect(await ana.field("token").inputValue()).toBe("[secret]");
    expect(await ana.page.content()).not.toContain("tok-31337");
    await ana.answer("Approve edit");
    await held.finish();
    expect(desk.effects()).toEqual([{ tool: "call_api", args: { ...args, note: "hello" } }]);
  });
});

describe("answering", () => {
  test("approve, deny, deny with a reason and abort each reach the agent, one card after another", async () => {
    const desk = await newDesk();
    const [approved, denied, explained, aborted] = [
      await desk.hold(weather("Oslo")),
      await desk.hold(weather("Rome")),
      await desk.hold(weather("Kyiv")),
      await desk.hold(lookup, weather("Lima")),
    ];
    const ana = await desk.open(approved.request);
    await ana.answer("Approve");
    await ana.sees("Rome", ana.card);
    await ana.answer("Deny");
    await ana.sees("Kyiv", ana.card);
    await ana.reason.fill("Ask about Lviv");
    await ana.sees("Clear it to approve");
    await ana.armed("Deny");
    expect(await ana.button("Approve").isEnabled()).toBe(false);
    await ana.answer("Deny");
    await ana.sees("Lima", ana.card);
    await ana.button("Abort…").click();
    await ana.answer("Abort round");
    await ana.sees("Nothing is waiting");

    expect(statuses(await approved.finish())).toEqual(["succeeded"]);
    expect(statuses(await denied.finish())).toEqual(["denied"]);
    expect((await explained.finish()).results[0]).toMatchObject({
      status: "denied",
      message: expect.stringContaining("Ask about Lviv"),
    });
    expect((await aborted.finish()).status).toBe("aborted");
    expect(desk.effects()).toEqual([weather("Oslo")]);
  });

  test("mixed answers go in one submission", async () => {
    const desk = await newDesk();
    const held = await desk.hold(weather("Oslo"), refund, weather("Rome"), lookup);
    const ana = await desk.open(held.request);
    await ana.call(2).getByRole("radio", { name: "Deny" }).check();
    await ana.page.getByLabel("Reason for denying call 2").fill("Too much");
    await ana.call(3).getByRole("button", { name: "Edit" }).click();
    await ana.field("city").fill("Bergen");
    await ana.readAll();
    await ana.answer("Approve 2, deny 1");

    const round = await held.finish();
    expect(statuses(round)).toEqual(["succeeded", "denied", "succeeded", "succeeded"]);
    expect(round.results[1].message).toContain("Too much");
    expect(desk.effects().map(({ args }) => args.city ?? args.order)).toEqual(["Oslo", "Bergen", "A1"]);
    expect(await desk.eventsOf("request.decided")).toMatchObject([{ by: "ana" }]);
  });

  test("the keyboard alone is enough, and no letter decides", async () => {
    const desk = await newDesk();
    const [first, second] = [await desk.hold(bash("make all")), await desk.hold(weather("Rome"))];
    const ana = await desk.open(first.request);
    const { keyboard } = ana.page;
    await ana.armed("Approve");
    await keyboard.type("a y n\n");
    await keyboard.press("j");
    await ana.sees("Rome", ana.card);
    await ana.armed("Deny");
    await keyboard.press("d");
    await keyboard.type("just no");
    await keyboard.press("Enter");

    await ana.sees("make all", ana.card);
    await keyboard.press("e");
    await ana.field("command").waitFor();
    await keyboard.type(" -n");
    await ana.armed("Approve edit");
    await keyboard.press("Control+Enter");
    await ana.sees("Nothing is waiting");

    expect((await second.finish()).results[0].message).toContain("just no");
    await first.finish();
    expect(desk.effects()).toEqual([bash("make all -n")]);
  });

  test("several are answered together only after all their arguments were in view", async () => {
    const desk = await newDesk();
    const held = [];
    for (const city of ["Oslo", "Rome", "Kyiv", "Lima", "Baku"]) held.push(await desk.hold(weather(city)));
    const ana = await desk.open(held[0].request);
    for (const row of [0, 1, 2, 3]) await ana.rows.nth(row).getByRole("checkbox").check();

    await ana.sees("More arguments to read");
    expect([await ana.button("Approve 4").isEnabled(), await ana.button("Deny 4").isEnabled()]).toEqual([false, false]);
    await desk.inbox.deny(held[1].request.id, { by: "bo" });
    await ana.readAll();
    await ana.answer("Approve 3");
    await ana.button("Clear selection").click();
    await ana.rows.filter({ hasText: "Baku" }).getByRole("checkbox").check();
    await ana.answer("Deny 1");

    const rounds = [];
    for (const each of held) rounds.push(...statuses(await each.finish()));
    expect(rounds).toEqual(["succeeded", "denied", "succeeded", "succeeded", "denied"]);
    expect(desk.effects()).toEqual(["Oslo", "Kyiv", "Lima"].map(weather));
  });

  test("on a phone, the list and the card take turns", async () => {
    const desk = await newDesk();
    const held = await desk.hold(refund);
    const ana = await desk.open("", { phone: true });
    await ana.tap(ana.rows.getByRole("link"));
    await ana.tap(ana.button("Approve"));
    await ana.sees("Nothing is waiting");
    await held.finish();
    expect(desk.ran()).toEqual(["refund"]);
  });
});
