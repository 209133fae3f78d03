import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { siteOf } from "../../src/adapters/shared/call-site.js";
import { runCall } from "../../src/adapters/shared/run-call.js";
import { holdAndAwait } from "../../src/adapters/shared/turn.js";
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
  // The first call is claimed with the submission, and the second by itself.
  const calls = [refund, { ...refund, id: "second" }];
  expect(statuses(await gate.run().execute(calls))).toEqual(["succeeded", "succeeded"]);
  expect([...lost].map((path) => path.split("/").at(-1))).toEqual(
    expect.arrayContaining(["rounds", "claim", "settle"]),
  );
  expect([ran, (await ana.get("/v1/history")).calls.length]).toEqual([["refund", "refund"], 2]);
});

/** A proxy to a server that keeps each reply's text. `change` may answer in the server's place. */
async function recordingProxy(url, change = () => undefined) {
  const replies = [];
  const proxy = await onLoopback(async (request, response) => {
    const given = { headers: { ...request.headers, host: new URL(url).host }, body: await buffer(request) };
    const reply = change(request, given) ?? (await send(url, request.method, request.url, given));
    replies.push(JSON.stringify(reply.body));
    response.writeHead(reply.status).end(replies.at(-1));
  });
  return { url: proxy, timesSent: (text) => replies.join().split(text).length - 1 };
}

const large = (mark) => `${mark}${" ".repeat(1000)}`;

test.each([
  ["as a whole", (run, calls) => run.execute(calls).then(({ results }) => results.map(({ output }) => output))],
  [
    "each by itself, as an adapter does",
    async (run, calls, tool) => {
      const [site, foreign] = [siteOf(run, {}), { name: "echo" }];
      const { held } = await holdAndAwait(site, { tools: [foreign], calls, messages: [] });
      const running = calls.map((call) => runCall(site, held, { tool: foreign, call, messages: [], invoke: tool.run }));
      return (await Promise.all(running)).map(({ own }) => own.output);
    },
  ],
])("however many calls are run %s, each large value comes back a few times at most", async (_, runAll) => {
  const { url, agent, ana } = await newSite();
  const proxy = await recordingProxy(url);
  const tool = { name: "echo", run: async ({ text }) => large(`result of ${text.trim().replace("args", "call")}`) };
  const { gate } = await openGate(proxy.url, agent.token, { tools: [tool] });
  const calls = Array.from({ length: 10 }, (_, at) => ({
    id: `c${at}`,
    tool: "echo",
    args: { text: large(`args ${at}`) },
  }));
  const outputs = runAll(gate.run(), calls, tool);
  await expect.poll(async () => (await ana.get("/v1/requests")).requests).toHaveLength(1);
  await ana.post(`/v1/requests/${(await ana.get("/v1/requests")).requests[0].id}/approve`);
  expect(await outputs).toEqual(calls.map((_, at) => large(`result of call ${at}`)));
  // The arguments come with their claim. A reply that was asked for before a value was held may bring it too.
  expect(proxy.timesSent("args 0")).toBeGreaterThanOrEqual(1);
  for (const text of ["args 0", "result of call 0"]) expect(proxy.timesSent(text), text).toBeLessThanOrEqual(3);
});

test("a large edit is what runs, and what every later result shows", async () => {
  const { url, agent, ana } = await newSite();
  const input = { type: "object", properties: { text: { type: "string" } } };
  const { gate } = await openGate(url, agent.token, { tools: [{ name: "echo", input, run: (args) => args }] });
  const step = () => gate.run().execute([{ tool: "echo", args: { text: large("given") } }], { key: "k", waitMs: 0 });
  const args = { text: large("edited") };
  await ana.post(`/v1/requests/${(await step()).request.id}/approve`, { args });
  for (const { results, request } of [await step(), await step()]) {
    expect(results).toMatchObject([{ args, output: args, edited: true }]);
    expect(request.calls).toMatchObject([{ args, edit: { originalArgs: { text: large("given") } } }]);
    // What a caller does to its results changes nothing that the library keeps.
    results[0].args.text = request.calls[0].args.text = "scribbled";
  }
});

test("a server of the first release is sent no field that it would refuse", async () => {
  const { url, agent } = await newSite({ policy: { mode: "open" } });
  const bodies = [];
  const proxy = await recordingProxy(url, (request, given) => {
    bodies.push(String(given.body));
    delete given.headers["holdpoint-has"];
    return request.url === "/v1/key" ? { status: 200, body: { name: "bot", owner: "ana" } } : undefined;
  });
  const tools = [{ name: "refund", timeoutMs: 1, facts: () => 1, run: () => new Promise(() => {}) }];
  const { gate } = await openGate(proxy.url, agent.token, { tools });
  expect(
    statuses(
      await gate
        .run()
        .child({ permissions: { a: 1 } })
        .execute([refund]),
    ),
  ).toEqual(["unknown"]);
  expect(bodies.join()).not.toMatch(/"(claim|stillRunning|parentPermissions|effectAssumed|facts)"/);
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
