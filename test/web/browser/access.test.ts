import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, start } from "../../support/processes.js";
import { scratchFolder } from "../../support/scratch.js";
import { refund } from "../../support/world.js";
import { newDesk } from "./desk.js";
import { newTab } from "./tab.js";

describe("signing in", () => {
  test("the link that holdpoint serve prints leads to a held command, and works once", async () => {
    const cwd = scratchFolder();
    const place = { cwd, env: { HOLDPOINT_HOME: join(cwd, "home") } };
    const server = start(process.execPath, [CLI, "serve", "--port", "0"], place);
    await expect.poll(() => server.output.stdout).toMatch(/#token=\S+\n/);
    const [link, url] = /(http\S+)#token=\S+/.exec(server.output.stdout);
    const held = start(process.execPath, [CLI, "exec", "--", "mktemp", "-p", ".", "made.XXX"], place);

    const admin = await newTab(url);
    await admin.page.goto(link);
    await admin.rows.getByRole("link").click();
    expect(admin.page.url()).not.toContain("token");
    await admin.answer("Approve");
    expect(await held.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("made.") });

    const stranger = await newTab(url);
    await stranger.page.goto(link);
    await stranger.sees(/Sign in to Holdpoint.*link/s, stranger.page.getByRole("main"));
    expect(await stranger.page.locator(".remark").count()).toBe(1);
  });

  test("under a path prefix, a password brings a person back to their card and their text", async () => {
    const desk = await newDesk({ prefix: "/approvals" });
    const held = await desk.hold(refund);
    const ana = await desk.open("settings");
    const { page } = ana;
    await page.getByLabel("New password").fill("a long enough password");
    await ana.button("Set password").click();
    await ana.sees("Your password is set");

    await ana.go(`requests/${held.request.id}`);
    await ana.reason.fill("Ask finance");
    await page.context().clearCookies();
    await ana.answer("Deny");
    await ana.sees("You have been signed out");
    await page.reload();
    for (const password of ["the wrong password", "a long enough password"]) {
      await page.getByLabel("Name").fill("ana");
      await page.getByLabel("Password").fill(password);
      await ana.button("Sign in").click();
      if (password.includes("wrong")) await ana.sees("The name or the password is wrong");
    }
    await ana.answer("Deny");
    expect((await held.finish()).results[0].message).toContain("Ask finance");

    await ana.go("settings");
    await ana.button("Sign out").click();
    await ana.button("Sign in").waitFor();
    expect((await page.request.get(`${desk.url}v1/session`)).status()).toBe(401);
  });
});

describe("whose it is", () => {
  test("somebody else's request does not exist", async () => {
    const desk = await newDesk();
    await desk.addPerson("bo");
    const bo = await desk.open((await desk.hold(refund)).request, { name: "bo" });
    await bo.sees("No such request");
    await bo.sees("Nothing is waiting");
  });

  test("an owner whose approval cannot count may only deny", async () => {
    const desk = await newDesk({ policy: { require: [{ tool: "refund", notOwner: true }] } });
    const held = await desk.hold(refund);
    const ana = await desk.open(held.request);
    await ana.armed("Deny");
    await ana.sees("Somebody else must approve this call");
    expect([await ana.button("Approve").isEnabled(), await ana.button("Edit").count()]).toEqual([false, 0]);
  });
});
