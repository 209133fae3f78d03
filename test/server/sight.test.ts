import { expect, test } from "vitest";
import { changeAccount, removeAccount } from "../../src/accounts/accounts.js";
import { newSite, open, refund, toFinance } from "./site.js";

const post = { tool: "post", args: { text: "hello" } };
const ids = (items) => items.map(({ id }) => id);

test("a request that names its approvers does not exist for its owner or an admin, anywhere", async () => {
  const site = await newSite({ policy: toFinance });
  const [bob, boss] = [await site.person("bob", { groups: ["finance"] }), await site.person("boss", { admin: true })];
  const streams = await Promise.all([bob, site.ana, boss].map((person) => site.follow(person)));
  const unknown = await site.unknownCall(bob);
  const { request } = await site.agent.post("/v1/rounds", { ...refund, thread: "gone" });
  const lists = { requests: "requests?status=all", calls: "history?search=A1", events: "events?last=50" };

  for (const person of [bob, site.ana, boss]) {
    const sees = person === bob;
    for (const [name, path] of [
      ...Object.entries(lists),
      ["calls", "unknown"],
      ["events", `events?round=${request.round}`],
    ]) {
      expect((await person.get(`/v1/${path}`))[name].length > 0, path).toBe(sees);
    }
    const metrics = await person.get("/metrics");
    expect(metrics).toContain(`holdpoint_requests_open ${Number(sees)}`);
    expect(metrics).toContain(`holdpoint_calls_unknown ${Number(sees)}`);
    expect(metrics).not.toContain("http");
  }
  const absent = "0".repeat(20);
  for (const [path, id, body] of [
    ["/v1/requests/ID/approve", request.id, {}],
    ["/v1/requests/ID/abort", request.id, {}],
    ["/v1/calls/ID/resolution", unknown, { outcome: "retry" }],
  ]) {
    const told = async (each) => JSON.stringify((await boss.call("POST", path.replace("ID", each), body)).body);
    expect((await told(id)).replace(id, absent)).toBe(await told(absent));
  }

  // The audit trail outlives the thread, and stays as private.
  await site.agent.call("DELETE", "/v1/threads?thread=gone");
  expect((await boss.get("/v1/events")).events.map(({ type }) => type)).toEqual(["thread.deleted"]);
  for (const stream of streams.slice(1))
    await expect.poll(() => stream.events).toMatchObject([{ type: "thread.deleted" }]);
  await expect.poll(() => streams[0].events).toEqual((await bob.get("/v1/events")).events);
});

test("approvers who share a round each see and answer only their own calls", async () => {
  const { agent, ana, person } = await newSite({ policy: toFinance });
  const bob = await person("bob", { groups: ["finance"] });
  const { request, calls, id } = await agent.post("/v1/rounds", { calls: [refund, post] });
  for (const [viewer, own, other] of [
    [bob, 0, "hello"],
    [ana, 1, "A1"],
  ]) {
    expect(ids((await viewer.get(`/v1/requests/${request.id}`)).calls)).toEqual([calls[own].id]);
    for (const path of ["requests", "history", "events"]) {
      const listed = JSON.stringify(await viewer.get(`/v1/${path}`));
      expect([listed.includes(calls[own].id), listed.includes(other)], path).toEqual([true, false]);
    }
  }
  await bob.post(`/v1/requests/${request.id}/deny`);
  expect((await bob.get("/v1/requests")).requests).toEqual([]);
  await ana.post(`/v1/requests/${request.id}/approve`);
  expect((await agent.get(`/v1/rounds/${id}`)).claimable).toEqual([calls[1].id]);
});

test("pages miss nothing and repeat nothing, among other people's requests", async () => {
  const { agent, ana, keyed } = await newSite({ policy: { allow: ["lookup"] } });
  const other = await keyed("other", { scope: "owner", owner: "eve" });
  const rounds = [];
  for (let i = 0; i < 5; i++) {
    rounds.push(await agent.post("/v1/rounds", { calls: [{ tool: "lookup", args: {} }, refund, post] }));
    await other.post("/v1/rounds", refund);
  }
  async function all(path, name) {
    const items = [];
    for (let after = ""; ; ) {
      const page = await ana.get(`/v1/${path}limit=2${after}`);
      items.push(...page[name]);
      if (!page.next && !page.more) return items;
      after = `&after=${page.next ?? page.cursor}`;
    }
  }
  const requests = rounds.map(({ request }) => request.id);
  expect(ids(await all("requests?", "requests"))).toEqual(requests);
  expect(ids(await all("requests?status=all&", "requests"))).toEqual(requests.toReversed());
  expect(ids(await all("history?", "calls"))).toEqual(ids(rounds.flatMap(({ calls }) => calls)).toReversed());
  expect(await all("history?status=held&", "calls")).toHaveLength(5);
  expect(await all("events?", "events")).toEqual((await agent.get("/v1/events")).events);
});

test("a search finds words anywhere in a call, takes them literally, and never matches a secret", async () => {
  const { agent, ana } = await newSite();
  const args = { token: "hunter2", note: "ÉCLAIR 100% x\0yz", echo: "Bearer hunter2" };
  const { request } = await agent.post("/v1/rounds", { tool: { name: "call_api", secrets: ["token"] }, args });
  await agent.post("/v1/rounds", refund);
  await ana.post(`/v1/requests/${request.id}/deny`, { reason: "Wrong vendor" });
  const found = async (search) =>
    (await ana.get(`/v1/history?${new URLSearchParams({ search })}`)).calls.map(({ tool }) => tool);
  for (const search of ["éclair", "%", "vendor call_api", "x\0yz"])
    expect(await found(search), search).toEqual(["call_api"]);
  for (const search of ["hunter2", "hun", "r_fund", "vendor refund", "' OR 1=1"])
    expect(await found(search), search).toEqual([]);
});

test("a stream resumes from Last-Event-ID, follows a change of groups, and ends with its sign-in", async () => {
  const site = await newSite({ policy: toFinance });
  const bob = await site.person("bob", { groups: ["finance"] });
  await site.agent.post("/v1/rounds", refund);
  const { events } = await bob.get("/v1/events");
  const stream = await site.follow(bob, { "last-event-id": events[0].cursor });
  await expect.poll(() => stream.ids).toEqual(events.slice(1).map(({ cursor }) => cursor));

  await changeAccount(site.store, "bob", { groups: [] });
  await site.agent.post("/v1/rounds", refund);
  const own = await site.keyed("bobs", { scope: "owner", owner: "bob" });
  await own.post("/v1/rounds", post);
  const tools = () => stream.events.slice(events.length - 1).flatMap(({ tool }) => tool ?? []);
  await expect.poll(() => stream.events.at(-1)).toMatchObject({ owner: "bob", type: "request.waiting" });
  await removeAccount(site.store, "bob");
  await own.post("/v1/rounds", post);
  await expect.poll(() => stream.ended).toBe(true);
  expect(tools()).toEqual(["post", "post"]);
});

test("nothing more is read for a stream whose reader has stalled, and it misses nothing", async () => {
  const { agent, ana, url, keyed } = await newSite();
  const monitor = await keyed("prometheus", { scope: "metrics" });
  const response = await open(url, "GET", "/v1/events/stream", { token: ana.token });
  const large = { tool: "post", args: { text: "x".repeat(400_000) } };
  const isWaiting = async () => (await monitor.get("/metrics")).includes("holdpoint_waiters 1");
  await expect.poll(isWaiting).toBe(true);
  // A stream that kept reading would catch up and wait again. This one stops once the socket's buffers are full.
  let sent = 0;
  for (let stalledFor = 0; stalledFor < 5; sent++) {
    expect(sent).toBeLessThan(150);
    await agent.post("/v1/rounds", large);
    stalledFor = (await isWaiting()) ? 0 : stalledFor + 1;
  }
  let received = "";
  for await (const chunk of response.setEncoding("utf8")) {
    received += chunk.replace(/x{100,}/g, "");
    if (received.split('"request.waiting"').length > sent) break;
  }
  expect(received.split('"call.submitted"')).toHaveLength(sent + 1);
});
