import { expect, test } from "vitest";
import { MASK } from "../../src/core/secrets.js";
import { openOn, scratchStore } from "../support/stores.js";
import { newSecret, REFUND, serving, startReceiver } from "./receiver.js";

async function setUp({ answer, webhook, gate, server } = {}) {
  const [store, receiver] = [scratchStore(), await startReceiver(answer)];
  const served = await serving(store, { webhooks: [receiver.webhook("app", webhook)] }, server);
  return { store, receiver, server: served, ...(await openOn(store, gate)) };
}

test("a gate with no settings of its own causes signed webhooks, in order, for held calls alone", async () => {
  const { receiver, server, step, inbox } = await setUp({
    gate: { name: "billing" },
    server: { url: "https://approvals.example.com/at/" },
  });
  await step([{ id: "c0", tool: "lookup", args: { order: "A1" } }], "allowed");
  const { id, request } = await step([REFUND]);
  const [waiting] = await receiver.got(1);
  const [event] = (await inbox.events({ round: id })).filter(({ type }) => type === "request.waiting");
  expect(receiver.verified(waiting)).toEqual({
    type: "request.waiting",
    timestamp: event.at,
    data: {
      round: id,
      request: request.id,
      fingerprint: request.fingerprint,
      cursor: event.cursor,
      owner: "ana",
      thread: "t",
      gate: "billing",
      link: `https://approvals.example.com/at/#/requests/${request.id}`,
      calls: [{ id: request.calls[0].id, callId: "c1", tool: "refund", status: "waiting", args: REFUND.args }],
    },
  });
  expect(() => receiver.verified(waiting, newSecret())).toThrow("No matching signature");

  await inbox.approve(request.id, { by: "ana" });
  await step([REFUND]);
  await server.drained();
  expect(receiver.types()).toEqual(["request.waiting", "request.decided", "call.succeeded"]);
  expect(new Set(receiver.posts.map((post) => post.id)).size).toBe(3);
});

test("a serverless agent resumes on a decision, and a repeat runs nothing twice", async () => {
  const { receiver, server, inbox } = await setUp({ webhook: { events: ["request.decided"] } });
  const remote = { url: server.url, key: await server.key("bot", { scope: "owner", owner: "ana" }) };
  const { gate, step } = await openOn(undefined, { name: "billing", server: remote });
  const { request } = await step([REFUND]);
  await gate.close();
  const [ran, endings] = [[], []];
  receiver.answer = async (post) => {
    const { data } = receiver.verified(post);
    const woken = await openOn(undefined, { name: data.gate, server: remote });
    endings.push((await woken.gate.resume(data.round, { waitMs: 0 })).results[0].status);
    ran.push(...woken.ran());
    // As if the first reply were lost.
    return endings.length === 1 ? 502 : 204;
  };
  await inbox.approve(request.id, { by: "ana" });
  await server.drained();
  expect(receiver.types()).toEqual(["request.decided", "request.decided"]);
  expect(receiver.posts[0].data.gate).toBe("billing");
  expect(receiver.posts[1].id).toBe(receiver.posts[0].id);
  expect({ endings, ran }).toEqual({ endings: ["succeeded", "succeeded"], ran: ["refund"] });
});

test("while a secret is rotated, either verifies", async () => {
  const secret = [newSecret(), newSecret()];
  const { receiver, step } = await setUp({ webhook: { secret } });
  await step([REFUND]);
  const [post] = await receiver.got(1);
  for (const each of secret) expect(receiver.verified(post, each).type).toBe("request.waiting");
});

test("a deadline is announced though nobody is looking", async () => {
  const policy = { require: [{ tool: "refund", expiresIn: "200ms" }] };
  const { receiver, gate, step } = await setUp({ gate: { policy } });
  await step([REFUND]);
  await gate.close();
  await receiver.got(3);
  expect(receiver.types()).toEqual(["request.waiting", "request.expired", "call.expired"]);
});

test("an unknown outcome is announced even for a call that nobody was asked about", async () => {
  const result = () => Promise.reject(Object.assign(new Error("cut off"), { code: "ECONNRESET" }));
  const { receiver, step } = await setUp({ gate: { policy: { allow: ["refund"] }, changes: { refund: { result } } } });
  await step([REFUND]);
  expect(await receiver.got(1)).toMatchObject([{ type: "call.unknown", data: { tool: "refund" } }]);
});

test("no secret of a call is sent, and no address or secret of a destination is kept or logged", async () => {
  const { receiver, server, step } = await setUp({ answer: () => 500 });
  await step([{ id: "c1", tool: "call_api", args: { url: "https://example.com", token: "tool-secret" } }]);
  await expect.poll(async () => (await server.health()).retrying).toBe(1);
  expect(receiver.posts[0].data.calls[0].args.token).toBe(MASK);
  expect(receiver.posts[0].body).not.toContain("tool-secret");

  const key = await server.key("monitor", { scope: "metrics" });
  const metrics = await (await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${key}` } })).text();
  const tables = await Promise.all(
    ["destinations", "outbox", "events"].map((name) => server.rows(`SELECT * FROM ${name}`)),
  );
  const kept = JSON.stringify([tables, server.logs, metrics]);
  expect(kept).toContain("HTTP 500");
  for (const text of ["tool-secret", "in-the-url", receiver.url, receiver.secret.slice(6)])
    expect(kept).not.toContain(text);
});

test("arguments that would make it large are left out whole", async () => {
  const { receiver, step } = await setUp();
  await step([{ id: "c1", tool: "post", args: { text: "é".repeat(11_000) } }]);
  const [{ data, body }] = await receiver.got(1);
  expect(data).toMatchObject({ truncated: true, calls: [{ tool: "post" }] });
  expect(data.calls[0]).not.toHaveProperty("args");
  expect(body.length).toBeLessThan(1000);
});

test("a deleted thread's notices are still sent, with nothing of what was erased", async () => {
  const { store, receiver, server, gate, step } = await setUp();
  await server.stop();
  await step([REFUND]);
  await gate.deleteThread({ owner: "ana", thread: "t" });
  await (await serving(store, { webhooks: [receiver.webhook()] })).drained();
  expect(receiver.types()).toEqual(["request.waiting", "call.cancelled", "request.cancelled"]);
  for (const { body } of receiver.posts) expect(body).not.toContain("A1");
});
