import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { openOn } from "../support/stores.js";
import { REFUND, serving, startReceiver } from "./receiver.js";

async function setUp(settings = {}) {
  const [store, receiver] = [join(scratchFolder(), "store.db"), await startReceiver(() => 200)];
  const ntfy = { url: `${receiver.url}/push/my-topic`, ...settings };
  const serve = () => serving(store, { ntfy }, { url: "https://approvals.example.com" });
  return { receiver, serve, server: await serve(), ...(await openOn(store)) };
}

test("by default a push has the card's link, and nothing that the agent wrote", async () => {
  const { receiver, step } = await setUp({ token: "tk_abc" });
  const { request } = await step([REFUND]);
  const [post] = await receiver.got(1);
  expect(post).toMatchObject({ path: "/push/", headers: { authorization: "Bearer tk_abc" } });
  expect(JSON.parse(post.body)).toEqual({
    topic: "my-topic",
    title: "Approval needed",
    message: "A call waits for a decision.",
    click: `https://approvals.example.com/#/requests/${request.id}`,
  });
});

test("with details, calls are masked, inert, and cut to what ntfy takes", async () => {
  const { receiver, step } = await setUp({ details: true });
  const long = { tool: "post", args: { text: "語".repeat(5000) } };
  const secret = { tool: "call_api", args: { url: "u", token: "tool-secret", note: "a\r\nX-Attach: b\u202e" } };
  await step([secret, ...Array(20).fill(long)]);
  const [{ message, body }] = await receiver.got(1);
  expect(message.split("\n").slice(0, 2)).toEqual([
    "21 calls wait for a decision.",
    expect.stringMatching(/^call_api .*"a\\r\\nX-Attach: b<U\+202E>"/),
  ]);
  expect(body).not.toContain("tool-secret");
  expect(Buffer.byteLength(body)).toBeLessThan(4096);
});

test("the phone does not ring for a reminder, or for what was answered before it could", async () => {
  const { receiver, server, serve, gate, step, inbox } = await setUp();
  await server.stop();
  await inbox.approve((await step([REFUND], "answered")).request.id, { by: "ana" });
  const open = await step([REFUND], "open");
  await gate.resume(open.id, { waitMs: 0 });
  expect((await inbox.events({ round: open.id })).filter(({ type }) => type === "request.waiting")).toHaveLength(2);
  await (await serve()).drained("ntfy");
  expect(receiver.posts.map(({ click }) => click.split("/").at(-1))).toEqual([open.request.id]);
});
