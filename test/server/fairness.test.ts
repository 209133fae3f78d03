import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { revokeKey } from "../../src/accounts/keys.js";
import { createGate } from "../../src/index.js";
import { SLOTS } from "../../src/server/quotas.js";
import { statuses } from "../support/world.js";
import { newSite, open, refund } from "./site.js";

/** A site with a second key, and a way to wait until the server's metrics say something. */
async function sharedSite(options) {
  const site = await newSite(options);
  const monitor = await site.keyed("prometheus", { scope: "metrics" });
  const other = await site.keyed("other", { scope: "owner", owner: "ben" });
  const reports = (text) => expect.poll(() => monitor.get("/metrics")).toContain(text);
  return { ...site, other, reports };
}

/** A submission that has reached the server, and stays under way until `finish` sends its body. */
async function stalledSubmission({ url, agent }, body = JSON.stringify(refund)) {
  const headers = { authorization: `Bearer ${agent.token}`, "content-length": body.length, expect: "100-continue" };
  const sending = request(`${url}/v1/rounds`, { method: "POST", headers, agent: false }).on("error", () => {});
  const status = new Promise((resolve) => sending.on("response", (reply) => resolve(reply.resume().statusCode)));
  onTestFinished(() => void sending.destroy());
  await once(sending, "continue");
  return { finish: () => sending.end(body) && status, abandon: () => sending.destroy() };
}

const stalled = (site, count) => Promise.all(Array.from({ length: count }, () => stalledSubmission(site)));

async function openGate({ url, agent }, options) {
  const gate = await createGate({
    server: { url, key: agent.token },
    tools: [{ name: "refund", run() {} }],
    ...options,
  });
  onTestFinished(() => gate.close());
  return gate;
}

test("past its operations a key gets 429, which spares its renewals and other keys, and which the library rides out", async () => {
  const site = await sharedSite({ policy: { mode: "open" }, limits: { keyOperations: 2 } });
  const { agent, other, reports } = site;
  const gate = await openGate(site);
  const round = await agent.post("/v1/rounds", refund);
  const { token } = await agent.post(`/v1/calls/${round.claimable[0]}/claim`);
  const uploads = await stalled(site, 2);

  const running = gate.run().execute([refund]);
  await reports('status="429"');
  expect(await agent.call("POST", "/v1/rounds", refund)).toMatchObject({
    status: 429,
    headers: { "retry-after": "1" },
    body: { code: "too_many_requests", details: { limit: "keyOperations", maximum: 2 } },
  });
  expect(await agent.post(`/v1/rounds/${round.id}/renew`, { holder: token })).toEqual({ held: true });
  await other.post("/v1/rounds", refund);

  for (const upload of uploads) upload.abandon();
  expect(statuses(await running)).toEqual(["succeeded"]);
});

test("a key's further requests queue while others' pass, and are refused if the key is revoked meanwhile", async () => {
  const site = await sharedSite();
  const uploads = await stalled(site, SLOTS);
  const [abandoned, queued] = await stalled(site, 2);
  let answered = false;
  const status = queued.finish().finally(() => {
    answered = true;
  });
  abandoned.abandon();
  // For long enough that the server looks at the key again.
  for (const until = performance.now() + 150; performance.now() < until; ) await site.other.post("/v1/rounds", refund);
  expect(answered).toBe(false);
  await revokeKey(site.store, "bot");
  uploads[0].abandon();
  expect(await status).toBe(401);
});

test("a large upload that stalls does not hold up its key's small requests", async () => {
  const site = await sharedSite();
  const upload = await stalledSubmission(site, JSON.stringify({ ...refund, state: "x".repeat(5_000_000) }));
  await site.agent.post("/v1/rounds", refund);
  expect(await upload.finish()).toBe(200);
});

test("waits take no place at work, have a limit of their own, and the library waits its turn", async () => {
  const site = await sharedSite({ limits: { keyWaits: SLOTS + 1 } });
  const { agent, ana, reports } = site;
  const round = await agent.post("/v1/rounds", refund);
  const wait = () => agent.call("GET", `/v1/rounds/${round.id}?waitMs=60000`);
  const waits = Array.from({ length: SLOTS + 1 }, wait);
  await reports(`holdpoint_waiters ${SLOTS + 1}`);
  const running = (await openGate(site)).run().execute([refund]);
  await reports('route="wait",status="429"');
  expect((await wait()).body.details.limit).toBe("keyWaits");

  for (const { id } of (await ana.get("/v1/requests")).requests) await ana.post(`/v1/requests/${id}/approve`);
  expect(new Set((await Promise.all(waits)).map(({ status }) => status))).toEqual(new Set([200]));
  expect(statuses(await running)).toEqual(["succeeded"]);
});

test("an event stream counts against its key until its reader goes", async () => {
  const { url, agent, other } = await sharedSite({ limits: { keyStreams: 1 } });
  const stream = ({ token }, method = "GET") => open(url, method, "/v1/events/stream", { token });
  expect((await stream(agent, "HEAD")).statusCode).toBe(200);
  const [first, others] = [await stream(agent), await stream(other)];
  expect([first.statusCode, others.statusCode, (await stream(agent)).statusCode]).toEqual([200, 200, 429]);
  expect((await agent.call("GET", "/v1/events?waitMs=1")).body.details.limit).toBe("keyStreams");
  first.destroy();
  await expect.poll(async () => (await agent.call("GET", "/v1/events?waitMs=1")).status).toBe(200);
});

test("resumable rounds come in pages, or as one document for a client that asks for none", async () => {
  const site = await sharedSite();
  const { agent } = site;
  const [ids, state] = [[], "x".repeat(100_000)];
  while (ids.length < 102) ids.push((await agent.post("/v1/rounds", { ...refund, state })).id);
  const listed = (rounds) => rounds.map((round) => round.state === state && round.id);

  const whole = await agent.call("GET", "/v1/rounds");
  expect(whole.headers).toMatchObject({ "transfer-encoding": "chunked", "content-type": "application/json" });
  expect([Object.keys(whole.body), listed(whole.body.rounds)]).toEqual([["rounds"], ids]);
  const first = await agent.get("/v1/rounds?after=start");
  const { rounds } = await agent.get(`/v1/rounds?after=${first.next}`);
  expect([first.rounds[0].id, rounds[0].id]).toEqual([ids[0], ids[first.rounds.length]]);
  expect(listed(await (await openGate(site, { name: "http" })).resumable())).toEqual(ids);
  expect(await site.other.get("/v1/rounds")).toEqual({ rounds: [] });
});

test("a call past its round's budget for analysis asks, and an approval does not get it past a deny rule", async () => {
  const { agent, ana } = await newSite({ policy: { mode: "open", deny: ["Shell(sudo *)"] } });
  const long = Array.from({ length: 1500 }, (_, at) => `cat src/folder/file-${at}.ts`).join("; ");
  const lines = [long, long, long, long, `${long}; sudo reboot`, "sudo reboot", "ls"];
  const calls = lines.map((command) => ({ tool: "Bash", args: { command } }));
  const round = await agent.post("/v1/rounds", { calls, cwd: "/app", home: "/home/ana" });
  const standing = round.calls.map(({ status }) => status);
  expect([standing[0], ...standing.slice(4)]).toEqual(["held", "waiting", "blocked", "held"]);
  expect(JSON.stringify(round.request)).toContain("more than can be checked at once");

  await ana.post(`/v1/requests/${round.request.id}/approve`);
  const claims = [];
  for (const { id } of round.calls.slice(0, 5)) {
    const claim = await agent.post(`/v1/calls/${id}/claim`);
    if (claim.granted) await agent.post(`/v1/calls/${id}/settle`, { token: claim.token });
    claims.push([claim.granted, claim.round.calls[4].status]);
  }
  expect(claims).toEqual([...Array(4).fill([true, "ready"]), [false, "blocked"]]);
});

test("a key past its open requests gets 429 for a call that would ask, until one is answered", async () => {
  const { agent, other } = await sharedSite({ policy: { allow: ["note"] }, limits: { openRequests: 2 } });
  const [first] = [await agent.post("/v1/rounds", { ...refund, key: "first" }), await agent.post("/v1/rounds", refund)];
  expect(await agent.call("POST", "/v1/rounds", refund)).toMatchObject({
    status: 429,
    headers: { "retry-after": "5" },
    body: { code: "too_many_requests", details: { limit: "openRequests", maximum: 2 } },
  });
  expect((await agent.post("/v1/rounds", { ...refund, key: "first" })).id).toBe(first.id);
  expect((await agent.post("/v1/rounds", { tool: "note", args: {} })).claimable).toHaveLength(1);
  await other.post("/v1/rounds", refund);
  await agent.post(`/v1/rounds/${first.id}/cancel`);
  expect((await agent.post("/v1/rounds", refund)).request.status).toBe("waiting");
});
