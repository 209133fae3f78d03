import { chromium, firefox } from "playwright-core";
import { expect, inject, onTestFinished } from "vitest";

const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };
const LAPTOP = { viewport: { width: 1280, height: 800 } };
const CHANGES = /\/(decision|deny|abort|resolution)$|\/grants[/?]/;

// One for all the files of a worker. Playwright closes it when the process ends.
let launching;

/** `HOLDPOINT_TEST_FIREFOX` names a stock Firefox, which is driven over WebDriver BiDi. */
function launch() {
  const executablePath = process.env.HOLDPOINT_TEST_FIREFOX;
  if (executablePath) return firefox.launch({ channel: "moz-firefox", executablePath });
  // A page lives for a second, too short to gain from an optimising compiler or an emulated GPU.
  const thrifty = ["--js-flags=--no-opt --no-maglev --single-threaded", "--disable-gpu"];
  return chromium.launch({ executablePath: inject("chromium"), args: ["--disable-quic", ...thrifty] });
}

/**
 * A person's browser. The test fails if the page throws, breaks its content security policy or asks another host
 * for anything. `deaf` cuts it off from live events; `clock` lets the test move the page's time;
 * `issuer` is an OpenID provider that it may visit.
 */
export async function newTab(url, { phone, deaf, clock, issuer } = {}) {
  launching ??= launch();
  const context = await (await launching).newContext({ ...(phone ? PHONE : LAPTOP), locale: "en-GB" });
  context.setDefaultTimeout(60_000);
  const faults = [];
  let decisions = 0;
  context.on("weberror", (thrown) => faults.push(String(thrown.error())));
  context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => {
    if (![new URL(url).origin, issuer].includes(new URL(request.url()).origin)) faults.push(request.url());
    if (/\/(decision|deny)$/.test(request.url())) decisions += 1;
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  if (deaf) await context.route("**/events/stream*", () => {});
  if (clock) await context.clock.install();
  const page = await context.newPage();

  const button = (name) => page.getByRole("button", { name, exact: true });
  const card = page.getByRole("region", { name: "Details" });
  const armed = (name) => button(name).and(page.locator("[aria-disabled=false]")).waitFor();
  return {
    page,
    card,
    button,
    armed,
    rows: page.locator(".row"),
    reason: page.getByLabel("Reason for denying", { exact: true }),
    call: (number) => card.getByRole("article").nth(number - 1),
    field: (name) => card.getByLabel(name, { exact: true }),
    decisionsSent: () => decisions,
    go: (route) => page.goto(`${url}#/${route}`),
    sees: (text, within = page.locator("body")) => expect.poll(() => within.innerText()).toMatch(text),
    // Playwright's `tap` does nothing over WebDriver BiDi.
    tap: (target) => (process.env.HOLDPOINT_TEST_FIREFOX ? target.click() : target.tap()),
    wait: (ms) => page.clock.runFor(ms),
    stopTime: async () => page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000),

    /** Presses a button that changes something, and gives the server's reply. */
    async answer(name) {
      await armed(name);
      const [response] = await Promise.all([page.waitForResponse(CHANGES), button(name).click()]);
      return response.json();
    },

    /** Scrolls down the card, a screen at a time. */
    readAll: () =>
      card.evaluate(async (pane) => {
        for (let top = 0; top < pane.scrollHeight; top += pane.clientHeight - 20) {
          pane.scrollTop = top;
          await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        }
      }),
  };
}
