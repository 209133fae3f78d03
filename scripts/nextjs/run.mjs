// npm run test:nextjs [-- --folder DIR] [--built] [--only WORDS]
// A folder that is given is kept, with screenshots of the card. `--built` uses the build that is already there.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import AxeBuilder from "@axe-core/playwright";
import { chromium } from "playwright-core";
import { provideChromium } from "../chromium.mjs";
import { build, serve } from "./app.mjs";
import { CASES } from "./cases.mjs";

const options = { folder: { type: "string" }, built: { type: "boolean" }, only: { type: "string", default: "" } };
const { values } = parseArgs({ options });
const folder = resolve(values.folder ?? mkdtempSync(join(tmpdir(), "holdpoint-nextjs-")));
const executablePath = provideChromium();
assert(executablePath, "Chromium is needed.");
mkdirSync(folder, { recursive: true });
if (!values.built) build(folder);

const browser = await chromium.launch({ executablePath });
const app = await serve(folder);

/** One case's world. Its chat and its order have the same name, which no other case uses. */
function scene(order) {
  const [contexts, faults] = [[], []];
  async function signIn(name) {
    const context = await browser.newContext({ baseURL: app.url, viewport: { width: 1000, height: 640 } });
    contexts.push(context);
    context.setDefaultTimeout(30_000);
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("response", async (response) => {
      const text = response.url().includes("/api/") ? await response.text().catch(() => "") : "";
      if (/args\.amount|fraud|sparingly|Do not call|policy/.test(text)) faults.push(`The page was sent: ${text}`);
    });
    await context.addCookies([{ name: "user", value: name, url: app.url }]);
    return context;
  }
  async function openTab(context) {
    const page = await context.newPage();
    await page.goto(`/?chat=${order}`);
    const idle = () => page.locator("main[data-status=ready]").waitFor();
    return Object.assign(page, {
      async say(text) {
        await idle();
        await page.getByLabel("Message").fill(text);
        await page.getByLabel("Message").press("Enter");
      },
      push: (name) => page.getByRole("button", { name, exact: true }).click(),
      shows: (text, count = 1) =>
        page
          .getByText(text)
          .nth(count - 1)
          .waitFor()
          .then(idle),
    });
  }
  return {
    app,
    order,
    signIn,
    openTab,
    async ask(words, name = "ana") {
      const tab = await openTab(await signIn(name));
      await tab.say(`${words} on ${order}`);
      return tab;
    },
    /** In the inbox that the app mounts. */
    async finance(answer, seeing = order) {
      const page = await (await signIn("fay")).newPage();
      await page.goto("/inbox");
      await page.getByRole("link", { name: new RegExp(order) }).click();
      await page.getByText(seeing).first().waitFor();
      await page.getByRole("button", { name: new RegExp(`^${answer}`) }).click();
      await page
        .getByText(/^(Approved|Denied)/)
        .first()
        .waitFor();
      await page.close();
    },
    /** Checks accessibility and width, and takes a picture, wide and light and then narrow and dark. */
    async look(page, name) {
      for (const [width, colorScheme] of [
        [340, "dark"],
        [1000, "light"],
      ]) {
        await page.setViewportSize({ width, height: 640 });
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(folder, `${name}-${width}.png`), fullPage: true });
        assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "It is too wide.");
      }
      const { violations } = await new AxeBuilder({ page }).include(".holdpoint-card").analyze();
      assert.deepEqual(
        violations.map(({ help }) => help),
        [],
      );
    },
    faults,
    close: () => Promise.all(contexts.map((context) => context.close())),
  };
}

try {
  for (const [number, [name, payments, play]] of CASES.entries()) {
    if (!new RegExp(values.only).test(name)) continue;
    const world = scene(`order${String(number).padStart(2, "0")}`);
    try {
      await play(world);
      assert.deepEqual([app.paid(world.order), world.faults], [payments, []]);
      console.log(`ok      ${name}: paid ${payments.join(", ") || "nothing"}`);
    } catch (error) {
      process.exitCode = 1;
      console.log(`FAILED  ${name}: ${error.stack}`);
    }
    await world.close();
  }
} finally {
  await Promise.all([browser.close(), app.kill()]);
  if (!values.folder) rmSync(folder, { recursive: true, force: true });
}
