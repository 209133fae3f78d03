import { expect, test } from "vitest";
import { startProvider, verified } from "../../support/provider.js";
import { refund } from "../../support/world.js";
import { axeViolations } from "./axe.js";
import { newDesk } from "./desk.js";
import { newTab } from "./tab.js";

/** A desk under a path prefix, with a real provider on another site, and a local admin. */
async function newOffice(people, policy) {
  const provider = await startProvider(people);
  const oidc = { ...provider.client, allowGroups: ["staff"], label: "Corp" };
  const desk = await newDesk({ prefix: "/approvals", oidc, policy });
  // Its address, with the port, is known only once it has listened.
  await desk.stopServer();
  await desk.startServer();
  provider.serve(desk.url.slice(0, -1));
  await desk.addPerson("boss", { admin: true });

  async function visitor(route, options) {
    const tab = await newTab(desk.url, { ...options, issuer: oidc.issuer });
    await tab.go(route);
    const start = () => tab.page.getByRole("link", { name: "Sign in with Corp" }).click();
    const signIn = async (login) => {
      await start();
      await tab.page.getByLabel("Login").fill(login);
      await tab.button("Continue").click();
      await tab.page.waitForURL(`${desk.url}**`);
    };
    return { ...tab, start, signIn };
  }
  return { ...desk, provider, visitor };
}

const valueShown = (tab) => tab.page.locator("dialog .copyable pre").first().innerText();

test("single sign-on leads back to the card, once an admin has said who it is; disabling ends it", async () => {
  const people = { s1: verified("cy@corp.example", ["staff", "finance"]), s2: verified("eve@corp.example") };
  const office = await newOffice(people, { require: [{ tool: "refund", approvers: ["finance"] }] });
  const held = await office.hold(refund);
  const eve = await office.visitor("");
  office.provider.away = true;
  await eve.start();
  await eve.sees("provider cannot be reached");
  office.provider.away = false;
  await eve.signIn("s2");
  await eve.sees("not one that may use this Holdpoint");

  const cy = await office.visitor(`requests/${held.request.id}`);
  await cy.signIn("s1");
  await cy.sees(/An admin must first confirm who you are.*Your id is [\da-f]{8}/);
  const boss = await office.open("requests", { name: "boss" });
  await boss.page.getByRole("link", { name: "1 person waits to be admitted" }).click();
  await boss.button("Admit…").click();
  await boss.page.getByLabel("Their account").selectOption({ index: 1 });
  await boss.button("Admit").click();
  await boss.sees("can now sign in as cy@corp.example");

  await cy.start();
  await cy.page.waitForURL(`${office.url}#/requests/${held.request.id}`);
  expect((await cy.answer("Approve")).outcome.by).toBe("cy@corp.example");
  expect((await held.finish()).results[0].status).toBe("succeeded");
  await cy.go("settings");
  await cy.button("Sign a terminal in…").click();
  expect(await valueShown(cy)).toContain(`holdpoint login '${office.url}#token=hpl_`);
  expect([await cy.page.getByLabel("New password").count(), await cy.page.locator("nav .admin").count()]).toEqual([
    0, 0,
  ]);

  await boss.button("Manage cy@corp.example").click();
  await boss.button("Disable…").click();
  await boss.armed("Disable");
  await boss.button("Disable").click();
  await cy.sees("You have been signed out");
  await cy.start();
  await cy.sees("Your account is disabled");
});

test("an admin adds a person by keyboard, changes and removes them, and makes and revokes a key", async () => {
  const desk = await newDesk();
  await desk.addPerson("boss", { admin: true });
  const boss = await desk.open("admin", { name: "boss" });
  const { page } = boss;
  await boss.button("Add a person").press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("bo");
  await page.keyboard.press("Tab");
  await page.keyboard.type("ana");
  await page.keyboard.press("Enter");
  await boss.sees("The group ana would pass for a person");
  await page.getByLabel("New groups").fill("finance, ops");
  await page.keyboard.press("Enter");
  const bo = await newTab(desk.url);
  await bo.page.goto(await valueShown(boss));
  await bo.sees("Nothing is waiting");
  await page.keyboard.press("Escape");
  await expect.poll(() => page.locator(":focus").innerText()).toBe("Add a person");
  await bo.go("admin");
  await bo.sees("This page is for admins");

  const session = () => bo.page.request.get(`${desk.url}v1/session`);
  await boss.button("Manage bo").click();
  await page.getByRole("checkbox", { name: "Admin" }).check();
  await boss.button("Save").click();
  await boss.sees("Saved bo");
  expect(await (await session()).json()).toMatchObject({ name: "bo", admin: true, groups: ["finance", "ops"] });
  await boss.button("Manage bo").click();
  await boss.button("Remove…").click();
  await boss.armed("Remove");
  await boss.button("Remove").click();
  await boss.sees("Removed bo");
  expect((await session()).status()).toBe(401);

  await page.getByRole("radio", { name: "Keys" }).check();
  await boss.button("Make a key").click();
  await page.getByLabel("Name").fill("bot");
  await page.getByRole("combobox", { name: "Owner" }).selectOption("ana");
  await boss.button("Make").click();
  const key = await valueShown(boss);
  const use = () => fetch(`${desk.url}v1/key`, { headers: { authorization: `Bearer ${key}` } });
  expect(await (await use()).json()).toEqual({ name: "bot", owner: "ana" });
  await boss.sees(`export HOLDPOINT_URL='${desk.url.slice(0, -1)}'\nexport HOLDPOINT_KEY='${key}'`);
  await boss.button("Close").click();
  await boss.button("Revoke bot").click();
  await boss.armed("Revoke");
  await boss.button("Revoke").click();
  await boss.sees("There are no keys");
  expect((await use()).status).toBe(401);
});

test.each([
  ["a laptop, in light", false, "light"],
  ["a phone, in dark", true, "dark"],
])("on %s, axe finds nothing in the admin's views, and nothing spills sideways", async (_, phone, colorScheme) => {
  const office = await newOffice({ s1: { preferred_username: "<b>boss</b>\u202e", groups: ["staff"] } });
  await office.addPerson(`${"long.".repeat(12)}name@corp.example`, { groups: ["finance", "ops"], slack: "U012AB3CD" });
  const faults = [];
  async function inspect({ page, sees }, sign) {
    await page.emulateMedia({ colorScheme });
    await sees(sign);
    const violations = await axeViolations(page);
    faults.push(...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${sign}: ${id}: ${html}`)));
    const spills = (panes) => panes.some((pane) => pane.scrollWidth > pane.clientWidth);
    if (await page.locator("html, nav a, .detail-scroll, dialog").evaluateAll(spills)) faults.push(`${sign}: spills`);
  }

  const newcomer = await office.visitor("", { phone });
  await newcomer.signIn("s1");
  await inspect(newcomer, "An admin must first confirm");
  const boss = await office.open("admin", { name: "boss", phone });
  await inspect(boss, "<b>boss</b><U+202E>");
  await boss.button("Admit…").click();
  await inspect(boss, "has not verified this name");
  await boss.button("Cancel").click();
  await boss.button("Manage ana").click();
  await inspect(boss, "Slack member id");
  await boss.button("Sign-in link").click();
  await inspect(boss, "It signs in whoever opens it");
  await boss.go("admin/keys");
  await boss.button("Make a key").click();
  await inspect(boss, "works for one person");
  await boss.page.getByLabel("Name", { exact: true }).fill("support-bot");
  await boss.button("Make").click();
  await boss.button("Close").click();
  await inspect(boss, "It acts for boss");
  await boss.go("admin/changes");
  await inspect(boss, "made the key support-bot");
  expect(faults).toEqual([]);
});
