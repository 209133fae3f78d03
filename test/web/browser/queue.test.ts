import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { refund } from "../../support/world.js";
import { axeViolations } from "./axe.js";
import { bash, newDesk, weather } from "./desk.js";

test("a long queue is counted, led by what is urgent, searched, grouped, and answered in bulk", async () => {
  const desk = await newDesk({ changes: { Bash: { risk: "critical" } } });
  await Promise.all(Array.from({ length: 104 }, (_, n) => desk.hold(weather(`Town ${n}`))));
  await desk.hold(refund);
  const ana = await desk.open("");
  const { page } = ana;
  await ana.sees(/^refund/, ana.rows.first());
  await desk.hold(bash("deploy prod"));
  await ana.sees(/106 waiting\s+1 critical/);
  await ana.sees("deploy prod", ana.rows.first());
  expect([await page.title(), await ana.rows.count()]).toEqual(["(106) Holdpoint", 100]);

  await page.getByLabel("Group by").selectOption("tool");
  await page.keyboard.press("Escape");
  await page.keyboard.press("f");
  await page.keyboard.type("weather 103");
  await ana.sees("Town 103", page.locator(".rows"));
  await ana.sees(/\b1 of 106 waiting/);
  expect(await axeViolations(page)).toEqual([]);
  await ana.button("Clear").click();
  await page.getByLabel("Tool", { exact: true }).selectOption("weather (104)");
  await ana.sees("104 of 106 waiting");

  await ana.rows.nth(1).getByRole("checkbox").click();
  await ana.rows
    .nth(4)
    .getByRole("checkbox")
    .click({ modifiers: ["Shift"] });
  await ana.sees("4 requests selected");
  await page.getByLabel("Select all 104").check();
  // Cards are loaded as they come near the screen, and none can be approved before all were seen.
  await ana.sees("20 of 104", ana.card);
  await ana.card.evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
  await ana.sees("40 of 104", ana.card);
  expect(await ana.card.innerText()).not.toContain("104 of 104");
  expect(await ana.button("Approve 104").isEnabled()).toBe(false);
  await ana.button("Add a comment").click();
  await page.keyboard.type("A runaway loop");
  await ana.button("deny all unread…").click();
  await ana.button("Deny all").click();
  await ana.sees(/0 of 2 waiting.*Denied 104 requests/s);
  expect((await desk.inbox.list()).map(({ calls }) => calls[0].tool)).toEqual(["refund", "Bash"]);
  const decided = (await desk.inbox.events({ last: 3 })).findLast(({ type }) => type === "request.decided");
  expect(decided.comment).toBe("A runaway loop");
});

test("an empty inbox says how to connect, and its test request goes all the way, with a comment that is exported", async () => {
  const desk = await newDesk({ prefix: "/approvals", policy: { mode: "open" } });
  const ana = await desk.open("");
  await ana.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await ana.button("Copy the variables").click();
  await expect
    .poll(() => ana.page.evaluate(() => navigator.clipboard.readText()))
    .toContain(`HOLDPOINT_URL='${desk.url.slice(0, -1)}'`);
  expect(await axeViolations(ana.page)).toEqual([]);

  await ana.button("Send a test request").click();
  await ana.button("Add a comment").click();
  await ana.page.keyboard.type("Only trying");
  await ana.answer("Approve");
  await ana.go("history");
  await ana.sees(/Comment by ana.*Only trying.*Succeeded/s, ana.card);

  await ana.go("history?from=2020-01-01&tool=other");
  const exported = async () => {
    await ana.button("Export…").click();
    await ana.sees("do not narrow the file");
    const link = ana.page.getByRole("link", { name: "Download CSV" });
    const [download] = await Promise.all([ana.page.waitForEvent("download"), link.click()]);
    return readFileSync(await download.path(), "utf8");
  };
  expect(await exported()).toMatch(/"request.decided".*"Only trying"/);
  expect(await axeViolations(ana.page)).toEqual([]);
  await ana.button("Close").click();
  await ana.page.getByLabel("To", { exact: true }).fill("2020-12-31");
  await expect.poll(() => ana.page.url()).toContain("to=2020");
  expect((await exported()).trim().split("\n")).toHaveLength(1);
});

test("lists, groups and null have fields, whose draft survives a reload without its secret", async () => {
  const input = z.object({
    to: z.array(z.email()),
    token: z.string(),
    retry: z.object({ times: z.int().max(5) }).nullable(),
    note: z.string().nullable(),
  });
  const desk = await newDesk({ changes: { call_api: { input } } });
  const held = await desk.hold({
    tool: "call_api",
    args: { to: ["a@example.com", "b@example.com"], token: "old", retry: null, note: "hi" },
  });
  const ana = await desk.open(held.request);
  for (const name of ["Edit", "Remove: to 1", "Add: to", "Fill in: retry", "Set to none: note"])
    await ana.button(name).click();
  await ana.field("token").fill("tok-typed");
  await ana.field("to 2").fill("kim");
  await ana.field("retry.times").fill("9");
  await ana.sees(
    /to 2 must be an email address, such as kim@example.com\n.*retry.times must be at most 5\n/s,
    ana.card,
  );
  expect(await ana.card.locator(".error").count()).toBe(2);
  expect(await axeViolations(ana.page)).toEqual([]);
  expect(await ana.page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain("tok-typed");

  await ana.page.reload();
  await ana.field("to 2").fill("kim@example.com");
  await ana.field("retry.times").fill("2");
  await ana.sees("What will run");
  await ana.readAll();
  await ana.answer("Approve edit");
  await held.finish();
  expect(desk.effects()[0].args).toEqual({
    to: ["b@example.com", "kim@example.com"],
    token: "old",
    retry: { times: 2 },
    note: null,
  });
});
