import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../../src/index.js";
import { createHandler } from "../../src/wiring/create-handler.js";
import { codeOf, lookup, refund, statuses } from "../support/world.js";
import { newSite, scratchStore, send } from "./site.js";

async function openGate(url, key, { patienceMs, ...options } = {}) {
  const ran = [];
  const tools = ["refund", "lookup"].map((name) => ({ name, run: () => ran.push(name) }));
  const gate = await createGate({ server: { url, key, patienceMs }, tools, ...options });
  onTestFinished(() => gate.close());
  return { gate, ran };
}

async function onLoopback(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a gate acts for its key's owner, and its inbox decides nothing", async () => {
  const { url, agent } = await newSite();
  const { gate, ran } = await openGate(url, `${agent.token}\n`);
  const { request } = await gate.run().execute([refund], { waitMs: 0 });
  expect(await gate.inbox.list()).toMatchObject([{ id: request.id, owner: "ana" }]);
  for (const method of ["approve", "deny", "abort", "resolve", "revoke"]) {
    expect(await codeOf(gate.inbox[method](request.id, { by: "ana" })), method).toBe("forbidden");
  }
  expect(await codeOf(gate.run({ owner: "eve" }).execute([refund]))).toBe("not_found");
  expect(ran).toEqual([]);

  const server = { url, key: agent.token };
  expect(await codeOf(createGate({ server: { url, key: "hpk_wrong" } }))).toBe("unauthenticated");
  for (const stray of [
    { approvers: [] },
    { store: ":memory:" },
    { limits: {} },
    { server: { url: "here", key: "k" } },
  ]) {
    expect(await codeOf(createGate({ server, ...stray }))).toBe("invalid_input");
  }
});

test("a local policy tightens the server's and never loosens it, also for a resumed round", async () => {
  const { url, agent, ana } = await newSite({ policy: { allow: ["lookup"] } });
  const { gate } = await openGate(url, agent.token, { policy: { mode: "open", deny: ["lookup"] } });
  expect(statuses(await gate.run().execute([lookup]))).toEqual(["blocked"]);
  const round = await gate.run().execute([refund], { waitMs: 0 });
  await ana.post(`/v1/requests/${round.request.id}/approve`);
  const stricter = await openGate(url, agent.token, { policy: { deny: ["refund"] } });
  expect(statuses(await stricter.gate.resume(round.id))).toEqual(["blocked"]);
});

test("a write whose reply is lost is repeated, and the tool still runs once", async () => {
  const { url, agent, ana } = await newSite({ policy: { allow: ["refund"] } });
  const lost = new Set();
  const proxy = await onLoopback(async (request, response) => {
    const reply = await send(url, request.method, request.url, { token: agent.token, body: await buffer(request) });
    if (lost.has(request.url)) return response.writeHead(reply.status).end(JSON.stringify(reply.body));
    lost.add(request.url);
    response.destroy();
  });
  const { gate, ran } = await openGate(proxy, agent.token);
  expect(statuses(await gate.run().execute([refund]))).toEqual(["succeeded"]);
  expect([...lost].map((path) => path.split("/").at(-1))).toEqual(
    expect.arrayContaining(["rounds", "claim", "settle"]),
  );
  expect([ran, (await ana.get("/v1/history")).calls.length]).toEqual([["refund"], 1]);
});

test("with the server away, a new round fails closed and a waiting one stays pending", async () => {
  const { url, agent, stop, keyed } = await newSite();
  const monitor = await keyed("prometheus", { scope: "metrics" });
  const { gate, ran } = await openGate(url, agent.token, { patienceMs: 1000 });
  const waiting = gate.run().execute([refund]);
  await expect.poll(() => monitor.get("/metrics")).toContain("holdpoint_waiters 1");
  await stop();
  expect(await codeOf(gate.run().execute([lookup]))).toBe("store_unavailable");
  await gate.close();
  expect([(await waiting).status, ran]).toEqual(["pending", []]);
});

test("mounted under a path, it takes the host app's word on who is calling", async () => {
  const identities = {
    ana: { kind: "person", name: "ana" },
    "Bearer bot": { kind: "agent", name: "bot", owner: "ana" },
    ownerless: { kind: "agent", name: "bot" },
  };
  const globals = [Request, Response];
  const handler = await createHandler({
    store: scratchStore(),
    policy: {},
    url: "https://app.example/approvals",
    log: { debug() {}, info() {}, warn() {}, error() {} },
    authenticate: ({ headers }) => identities[headers.get("x-user") ?? headers.get("authorization")],
  });
  onTestFinished(handler.close);
  expect([Request, Response]).toEqual(globals);
  const url = await onLoopback(handler.listener);
  const { gate, ran } = await openGate(`${url}/approvals/`, "bot");
  const { id, request } = await gate.run().execute([refund], { waitMs: 0 });
  const approveAs = (user) =>
    handler.fetch(
      new Request(`https://app.example/approvals/v1/requests/${request.id}/approve`, {
        method: "POST",
        headers: { "x-user": user },
      }),
    );
  const refusals = await Promise.all(["stranger", "Bearer bot", "ownerless"].map(approveAs));
  expect(refusals.map(({ status }) => status)).toEqual([401, 403, 500]);
  expect((await (await approveAs("ana")).json()).outcome.by).toBe("ana");
  await gate.resume(id);
  expect(ran).toEqual(["refund"]);
  const page = await send(url, "GET", "/approvals/");
  const script = new URL(/<script[^>]* src="([^"]+)"/.exec(page.body)[1], `${url}/approvals/`).pathname;
  expect(script).toMatch(/^\/approvals\/assets\//);
  expect((await send(url, "GET", script)).headers["content-type"]).toContain("javascript");
  expect((await send(url, "GET", "/approvals")).headers.location).toBe("/approvals/");
  expect((await send(url, "POST", "/approvals/v1/session", { body: { token: "t" } })).status).toBe(403);
});
