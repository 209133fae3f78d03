import { expect, test } from "vitest";
import { axeViolations } from "./axe.js";
import { bash, newDesk } from "./desk.js";

test("Insights plots a person's own calls and suggests a rule, accessibly in each width and theme", async () => {
  const desk = await newDesk();
  for (const command of ["npm test", "npm test", "npm test", "git push"]) {
    const { request } = await desk.hold(bash(command));
    await desk.inbox[command === "git push" ? "deny" : "approve"](request.id, { by: "ana" });
  }
  await desk.hold(bash("ls"));

  for (const phone of [true, false]) {
    const { page, sees } = await desk.open("insights", { phone });
    await sees(
      /Went to a person\s+80%.*Bash: git push\s+1 refused of 1.*Shell\(npm test\)\s+Copy\s+Allows exactly the command “npm test”.\s+saves 3/s,
    );
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      expect(await axeViolations(page)).toEqual([]);
    }
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.getByRole("button", { name: "Copy the rule" }).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("- Shell(npm test)");
    await page.getByText("7 days").click();
    await expect.poll(() => page.locator(".columns > div").count()).toBe(7);
    await page.getByRole("link", { name: "Example" }).click();
    await sees(/Approved by ana/);
  }

  await desk.addPerson("bob");
  const bob = await desk.open("insights", { name: "bob" });
  await bob.sees(/No calls in the last 30 days/);
  expect(await (await bob.page.request.get(`${desk.url}v1/suggestions`)).json()).toMatchObject({ suggestions: [] });

  // The real reply, marked as a store with too many calls would mark it.
  const ana = await desk.open("insights");
  await ana.page.route("**/v1/insights?*", async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), cutAt: new Date().toISOString() } }),
  );
  await ana.page.getByText("90 days").click();
  await ana.sees(/too many calls to read.*Went to a person\s+80%/s);
});
