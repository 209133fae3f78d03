// `holdpoint/react` in a browser, against the real chat handler and approvals route.
import { once } from "node:events";
import { serve } from "@hono/node-server";
import * as ai from "ai";
import { build } from "esbuild";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import * as adapter from "../../../src/adapters/ai-sdk/index.js";
import { createGate } from "../../../src/index.js";
import { newShop } from "../../adapters/chat.js";
import { newTab } from "./tab.js";

let html;
beforeAll(async () => {
  const entryPoints = [
    new URL("chat-page.mjs", import.meta.url),
    new URL("../../../src/react/card.css", import.meta.url),
  ].map(({ pathname }) => pathname);
  const options = { bundle: true, write: false, outdir: "unused", jsx: "automatic" };
  const [script, style] = (await build({ entryPoints, ...options })).outputFiles.map(({ text }) => text);
  html = `<!doctype html><meta charset="utf-8"><style>${style}</style><main></main><script>${script}</script>`;
});

async function chatAbout(text, options) {
  const shop = await newShop({ ai, createGate, ...adapter }, options);
  async function fetch(request) {
    const { pathname } = new URL(request.url);
    if (pathname === "/api/approvals") return shop.route(request);
    if (pathname === "/api/chat") return shop.post("ana", (await request.json()).messages);
    return new Response(html, { headers: { "content-type": "text/html" } });
  }
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const tab = await newTab(url);
  await tab.page.goto(url);
  await tab.page.waitForFunction(() => globalThis.say);
  await tab.page.evaluate((words) => globalThis.say(words), text);
  return { ...tab, shop, calls: tab.page.locator(".holdpoint-call") };
}

test("after a reload, a card of two calls pays an edit of one and denies the other, and the chat goes on", async () => {
  const { page, shop, calls, button, sees } = await chatAbout("Refund 500 and 600.");
  await page.reload();
  await calls.first().getByRole("button", { name: "Edit" }).click();
  await calls.last().getByLabel("Deny this one").check();
  await page.getByLabel("Reason").fill("Only one.");
  await page.getByLabel("amount").fill("9999");
  await button("Approve 1, deny 1").click();
  await sees("That change is not allowed.");
  await page.getByLabel("amount").fill("300");
  await button("Approve 1, deny 1").click();
  await sees(/300\s+Done\..*600\s+Denied\.\s+> Done\./s);
  expect([shop.paid, shop.told()[1]]).toEqual([[300], expect.stringContaining("Only one.")]);
});

test("the user answers only their own call, and the chat goes on by itself once finance has answered its own", async () => {
  const { shop, button, sees } = await chatAbout("Refund 500 and 5000.");
  await sees(/needs your approval.*5000\s+Sent for approval\./s);
  await button("Approve").click();
  await sees(/Waiting for finance\..*500\s+You have approved it\./s);
  expect(shop.paid).toEqual([]);
  await shop.financeApproves();
  await sees("> Done.");
  expect(shop.paid).toEqual([500, 5000]);
});

test("an open page runs a background call once it is approved, and can cancel the next", async () => {
  const { page, shop, button, sees } = await chatAbout("Refund 5000.", { background: ["refund"] });
  await sees("Waiting for finance.");
  await shop.financeApproves();
  await expect.poll(() => page.getByRole("status").innerText()).toBe("Done.");
  await page.evaluate(() => globalThis.say("Refund 4000."));
  await button("Cancel request").click();
  await sees("Cancelled.");
  expect([shop.paid, await shop.finance().list()]).toEqual([[5000], []]);
});
