import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lookup, refund } from "../../support/world.js";
import { axeViolations } from "./axe.js";
import { bash, newDesk, weather } from "./desk.js";

test("history is searched and filtered, and a new call waits its turn under the pointer", async () => {
  const desk = await newDesk();
  await desk.hold(lookup);
  const denied = await desk.hold(weather("Tromsø"));
  await desk.inbox.deny(denied.request.id, { by: "bo", reason: "Too far north" });
  const ana = await desk.open("history");
  const tools = () => ana.rows.locator("strong").allTextContents();
  await ana.sees(/Denied by bo.*Too far north/s, ana.card);

  await ana.rows.last().click();
  await ana.sees(/Result\s+order\s+A1/, ana.card);
  await desk.hold(refund);
  await ana.button("Show 1 new").waitFor();
  expect(await tools()).toEqual(["weather", "lookup"]);
  await ana.card.hover();
  await expect.poll(tools).toEqual(["refund", "weather", "lookup"]);

  await ana.page.keyboard.press("1");
  await ana.page.keyboard.press("/");
  await ana.page.keyboard.type("tromsø");
  await expect.poll(tools).toEqual(["weather"]);
  await ana.page.getByLabel("Status").selectOption("succeeded");
  await ana.sees("No call matches");

  await ana.button("Clear").click();
  await ana.page.getByLabel("Decided by").fill("bo");
  await ana.page.getByLabel("From", { exact: true }).fill("2020-01-01");
  await expect.poll(() => ana.page.url()).toMatch(/by=bo.*from=2020-01-01/);
  await ana.page.reload();
  await expect.poll(tools).toEqual(["weather"]);
  expect(await ana.page.locator(".group").innerText()).toContain(String(new Date().getFullYear()));
  await ana.page.getByLabel("To", { exact: true }).fill("2020-12-31");
  await ana.sees("No call matches");
});

test("a card says what a command does, and shows the script that it runs as text", async () => {
  const desk = await newDesk();
  writeFileSync(`${desk.cwd}/package.json`, JSON.stringify({ scripts: { ship: "tsc && git push -f # <b>now</b>" } }));
  const ana = await desk.open((await desk.hold(bash("npm run ship"))).request);
  await ana.sees(/The script ship in .*git push -f # <b>now<\/b>.*Overwrites history on a remote/s, ana.card);
});

test.each([
  ["a laptop, in light", false, "light"],
  ["a phone, in dark", true, "dark"],
])("on %s, axe finds nothing in any view, and nothing spills sideways", async (_, phone, colorScheme) => {
  const desk = await newDesk({ policy: { allow: ["flaky"], ask: [{ tool: "refund", expiresIn: "4m" }] } });
  const past = await desk.hold(refund);
  await desk.inbox.approve(past.request.id, { by: "bo", args: { order: "A1", amount: 5 }, remember: true });
  await past.finish();
  await desk.hold({ tool: "flaky", args: {} });
  const edit = { file_path: `${"deep/".repeat(30)}a.ts`, old_string: "let a = 1;", new_string: "let a =\t2;\u200b" };
  const open = await desk.hold(refund, bash(`git commit -m ${"x".repeat(200)}`), { tool: "Edit", args: edit });
  const [[unknown], [grant]] = [await desk.inbox.unknown(), await desk.inbox.grants()];
  const ana = await desk.open("", { phone });
  const { page } = ana;
  await page.emulateMedia({ colorScheme });

  const faults = [];
  async function inspect(view, sign) {
    await ana.sees(sign);
    const violations = await axeViolations(page);
    faults.push(...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${view}: ${id}: ${html}`)));
    const spills = (panes) => panes.some((pane) => pane.scrollWidth > pane.clientWidth);
    if (await page.locator("html, .detail-scroll, .list-scroll, .bar, .call").evaluateAll(spills)) {
      faults.push(`${view}: spills`);
    }
  }

  await ana.rows.getByRole("checkbox").check();
  if (phone) await inspect("queue", "Review 1 together");
  if (phone) await ana.button("Review 1 together").click();
  await inspect("several", "1 request selected");
  await ana.button("Clear selection").click();

  await ana.go(`requests/${open.request.id}`);
  await ana.call(1).getByRole("button", { name: "Edit" }).click();
  await ana.field("amount").fill("lots");
  await ana.call(2).getByLabel("Always allow").check();
  await ana.call(3).getByRole("radio", { name: "Deny" }).check();
  await inspect("card", "must be a number");
  await ana.button("Abort…").click();
  await inspect("dialog", "Abort the whole round?");
  await ana.button("Cancel").click();

  for (const [route, sign] of [
    [`requests/${past.request.id}`, "Approved by bo, with an edit"],
    [`unknown/${unknown.id}`, "The gateway timed out"],
    [`history/${past.request.calls[0].id}`, "Edited by bo"],
    [`grants/${grant.id}`, "Granted by"],
    ["requests/missing", "No such request"],
    ["settings", "Signed in as ana"],
  ]) {
    await ana.go(route);
    await inspect(route, sign);
  }
  await ana.button("Sign out").click();
  await inspect("signing out", "Sign out without a password?");
  await ana.button("Sign out anyway").click();
  await inspect("sign-in", "Sign in to Holdpoint");
  expect(faults).toEqual([]);
});
