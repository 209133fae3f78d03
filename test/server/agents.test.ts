import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { revokeKey } from "../../src/accounts/keys.js";
import { scratchFolder } from "../support/scratch.js";
import { newSite, refund } from "./site.js";

const bash = (command) => ({ tool: "Bash", args: { command } });
const write = (file_path) => ({ tool: "Write", args: { file_path, content: "" } });
const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
const statusOf = async (agent, body) => (await agent.post("/v1/rounds", body)).calls[0].status;

test("rules on commands, paths and URLs hold for an agent that sends only a tool and its arguments", async () => {
  const policy = {
    mode: "open",
    deny: ["Shell(git push *)", "Write(private/**)", "Read(~/notes/**)", "Fetch(*.example.com)"],
  };
  const { agent } = await newSite({ policy });
  const placed = { cwd: "/srv/app/", home: "/home/ana" };
  for (const [body, status] of [
    [bash("npm test"), "ready"],
    [bash("true && env X=1 git push origin"), "blocked"],
    [bash("echo x > private/a"), "blocked"],
    [bash("cat ~/notes/a"), "blocked"],
    [bash("holdpoint approve 3f2a"), "blocked"],
    [{ tool: "WebFetch", args: { url: "https://a.example.com/" } }, "blocked"],
    [{ calls: [{ ...bash("git push"), footprint: { parts: [] } }] }, "blocked"],
    // Without its folders, nobody can say that this is not `private/a`.
    [write("/srv/app/private/a"), "waiting"],
    [{ ...write("/srv/app/private/a"), ...placed }, "blocked"],
    [{ ...write("/srv/app/public/a"), ...placed }, "ready"],
  ]) {
    expect(await statusOf(agent, body), JSON.stringify(body)).toBe(status);
  }
});

test("a policy file's paths start from its folder for an agent inside it, and else from the agent's", async () => {
  const folder = scratchFolder();
  const policy = join(folder, "holdpoint.yaml");
  writeFileSync(policy, "mode: edit\ndeny:\n  - Write(private/**)\n");
  const { agent, ana } = await newSite({ policy });
  expect(await statusOf(agent, { ...write("../private/a"), cwd: join(folder, "src") })).toBe("blocked");
  expect(await statusOf(agent, { ...write("private/a"), cwd: "/elsewhere" })).toBe("blocked");
  expect(await statusOf(agent, { ...write("a"), cwd: "/elsewhere" })).toBe("ready");
  const { request } = await agent.post("/v1/rounds", { ...write(join(folder, "a")), cwd: "/elsewhere" });
  const edited = await ana.call("POST", `/v1/requests/${request.id}/approve`, { args: write("private/a").args });
  expect(edited.body.code).toBe("invalid_edit");
});

test("nothing that an agent sends loosens the policy or gets a held call run", async () => {
  const { agent } = await newSite();
  const loose = { mode: "open", onAsk: "allow", policy: { text: "mode: open\nallow: [refund]" } };
  const round = await agent.post("/v1/rounds", {
    ...refund,
    lineage: [
      { id: "a", ...loose },
      { id: "b", ...loose },
    ],
  });
  const path = `/v1/calls/${round.calls[0].id}`;
  const claim = await agent.post(`${path}/claim`, { token: "t", tool: { name: "refund", effect: "read" } });
  expect(claim).toEqual({ granted: false, round: expect.objectContaining({ version: round.version }) });
  expect((await agent.call("POST", `${path}/settle`, { token: "t" })).status).toBe(403);
  expect((await agent.call("POST", `${path}/claim`, { tool: "lookup" })).status).toBe(422);
  await agent.post(`${path}/verify`, { attempt: 1, finding: "happened" });
  expect((await agent.get(`/v1/rounds/${round.id}`)).calls[0].status).toBe("waiting");
});

test("what is malformed or past a limit is refused with its code, and nothing is stored", async () => {
  const { agent, ana } = await newSite({
    limits: { calls: 2, argumentBytes: 1000, stateBytes: 1000, resultBytes: 1000 },
  });
  for (const [body, status, cause, headers] of [
    ["{", 422, "not valid JSON"],
    [Buffer.from([0x22, 0xff, 0x22]), 422, "UTF-8"],
    ["[]", 422, "object"],
    [{ tool: "refund" }, 422, "either tool and args"],
    [{ calls: [{ tool: "refund" }] }, 422, "calls.0.args"],
    [{ ...refund, unatended: true }, 422, "unatended"],
    [{ ...refund, tool: { name: "refund", secret: ["a"] } }, 422, "secret"],
    [{ ...refund, tool: { name: "refund", attempts: 2 } }, 422, "read or idempotent"],
    [{ ...refund, thread: "a\0b" }, 422, "thread"],
    [{ ...refund, cwd: "src" }, 422, "absolute"],
    [{ ...refund, leaseMs: 1e12 }, 422, "leaseMs"],
    [{ ...refund, lineage: [{ id: "a", policy: { text: "mode: [" } }] }, 422, ""],
    ['{"tool":"refund","args":{"order":12345678901234567891}}', 422, "too large to keep exactly"],
    [{ calls: [refund, refund, refund] }, 413, "limits.calls"],
    [{ tool: "post", args: { text: "x".repeat(1001) } }, 413, "limits.argumentBytes"],
    [`{"tool":"post","args":${nested(100)}}`, 413, "limits.argumentDepth"],
    [`{"tool":"post","args":{},"state":${nested(50_000)}}`, 413, "nested"],
    [{ ...refund, state: "x".repeat(1001) }, 413, "limits.stateBytes"],
    ["{}", 413, "The body", { "content-length": 1e10 }],
    [" ".repeat(1_200_000), 413, "The body", { "transfer-encoding": "chunked" }],
  ]) {
    const reply = await agent.call("POST", "/v1/rounds", body, headers);
    expect([reply.status, reply.body.detail]).toEqual([status, expect.stringContaining(cause)]);
    expect(reply.headers["content-type"]).toBe("application/problem+json");
  }
  for (const query of ["limit=0", "limit=1001", "limit=1e2", "staus=all", "status=all&status=open", "owner=%00"]) {
    expect((await ana.call("GET", `/v1/requests?${query}`)).status, query).toBe(422);
  }
  for (const id of ["%00", "%ff", "x".repeat(2000)])
    expect((await ana.call("GET", `/v1/requests/${id}`)).status).toBe(404);
  expect((await ana.get("/v1/events")).events).toEqual([]);
});

test("a model's bad arguments block its call, and a result is never refused", async () => {
  const { agent, ana } = await newSite({ policy: { mode: "open" }, limits: { resultBytes: 100 } });
  for (const args of [null, [], "{broken", JSON.parse('{"__proto__":1}')]) {
    const { results } = await agent.post("/v1/rounds", { tool: "refund", args });
    expect(results).toMatchObject([{ status: "blocked", message: expect.stringContaining("arguments") }]);
  }
  for (const output of [JSON.stringify("é".repeat(200)), nested(50_000)]) {
    const [id] = (await agent.post("/v1/rounds", refund)).claimable;
    const { token } = await agent.post(`/v1/calls/${id}/claim`);
    const { results } = await agent.post(`/v1/calls/${id}/settle`, `{"token":"${token}","output":${output}}`);
    expect(results).toMatchObject([{ status: "succeeded", truncated: true }]);
  }
  expect((await ana.get("/v1/history")).calls).toHaveLength(6);
});

test("a long poll hears of a decision made on another server, unless its key was revoked meanwhile", async () => {
  const one = await newSite();
  const two = await newSite({ store: one.location, keyName: "second" });
  const monitor = await one.keyed("prometheus", { scope: "metrics" });
  const round = await one.agent.post("/v1/rounds", refund);
  const polls = [one.agent, one.as(two.agent.token)].map((agent) =>
    agent.call("GET", `/v1/rounds/${round.id}?waitMs=60000`),
  );
  await expect.poll(() => monitor.get("/metrics")).toContain("holdpoint_waiters 2");
  await revokeKey(one.store, "second");
  await two.ana.post(`/v1/requests/${round.request.id}/approve`);
  expect(await Promise.all(polls)).toMatchObject([{ body: { claimable: [round.calls[0].id] } }, { status: 401 }]);
});

test("the server notices a deadline with nobody looking, and each late answer gets its own 409", async () => {
  const { agent, ana, follow } = await newSite({ policy: { ask: [{ tool: "post", expiresIn: "1ms" }] } });
  const stream = await follow(ana);
  const expired = (await agent.post("/v1/rounds", { tool: "post", args: {} })).request;
  await expect.poll(() => stream.events.map(({ type }) => type)).toContain("request.expired");
  const [cancelled, denied, open] = await Promise.all(
    [1, 2, 3].map(async () => (await agent.post("/v1/rounds", refund)).request),
  );
  await agent.post(`/v1/rounds/${cancelled.round}/cancel`);
  await ana.post(`/v1/requests/${denied.id}/deny`);
  const codes = [];
  for (const { id } of [expired, cancelled, denied, open]) {
    const { status, body } = await ana.call("POST", `/v1/requests/${id}/approve`, { fingerprint: "old" });
    codes.push(`${status} ${body.code}`);
  }
  expect(codes).toEqual([
    "409 request_expired",
    "409 request_cancelled",
    "409 already_decided",
    "409 stale_fingerprint",
  ]);
});

test("with its store gone, the server is alive but not ready, and says 503", async () => {
  const { agent, store } = await newSite();
  await store.close();
  expect((await agent.call("GET", "/healthz")).status).toBe(200);
  expect((await agent.call("GET", "/readyz")).status).toBe(503);
  expect((await agent.call("POST", "/v1/rounds", refund)).body).toMatchObject({
    status: 503,
    code: "store_unavailable",
  });
});

test("only the reply that grants a release says that the call may run", async () => {
  const { agent } = await newSite({ policy: { mode: "open" } });
  const submission = { ...refund, key: "step" };
  const { id, claimable } = await agent.post("/v1/rounds", submission);
  const claim = () => agent.post(`/v1/calls/${claimable[0]}/claim`, { release: true });
  expect((await claim()).round.results).toMatchObject([
    { status: "released", message: expect.stringContaining("may run") },
  ]);

  const refused = await claim();
  expect(refused.granted).toBe(false);
  for (const { results } of [
    refused.round,
    await agent.post("/v1/rounds", submission),
    await agent.get(`/v1/rounds/${id}`),
  ]) {
    expect(results).toMatchObject([{ status: "unknown", message: expect.stringContaining("Do not repeat it") }]);
  }
});

test("a result that a caller without ids takes over says how old it is", async () => {
  const { agent } = await newSite({ policy: { mode: "open" } });
  const submission = { ...refund, rejoin: true, operation: "first" };
  const { id, claimable } = await agent.post("/v1/rounds", submission);
  const { token } = await agent.post(`/v1/calls/${claimable[0]}/claim`);
  await agent.post(`/v1/calls/${claimable[0]}/settle`, { token, output: "paid", deliver: false });
  await agent.post(`/v1/rounds/${id}/leave`, { waiter: "first", deliver: false });
  const leftAt = Date.now();
  await expect.poll(() => Date.now()).toBeGreaterThan(leftAt + 1005);
  const { results } = await agent.post("/v1/rounds", { ...submission, operation: "second" });
  expect(results).toMatchObject([
    { output: "paid", message: expect.stringMatching(/^Nothing was run now.* \d+s ago/) },
  ]);
});
