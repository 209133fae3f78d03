// What the web inbox asks of a server besides single requests.
import { expect, test } from "vitest";
import { newSite, refund, toFinance } from "./site.js";

const post = (text) => ({ tool: "post", args: { text } });

test("the queue lists and searches only what its reader sees, and never a secret", async () => {
  const site = await newSite({ policy: toFinance });
  const login = { tool: { name: "login", secrets: ["pin"], risk: "critical" }, args: { pin: "31337", user: "Zoë" } };
  const { request } = await site.agent.post("/v1/rounds", { calls: [login, refund] });
  await site.agent.post("/v1/rounds", post("hello"));

  const { entries, total } = await site.ana.get("/v1/queue");
  expect([total, entries[0]]).toMatchObject([
    2,
    { tools: ["login"], risk: "critical", summary: expect.stringContaining("[secret]") },
  ]);
  const found = async (words) => (await site.ana.get(`/v1/queue?search=${encodeURIComponent(words)}`)).found;
  expect([await found("ZOË login"), await found("31337"), await found("refund")]).toEqual([[request.id], [], []]);
  expect([await found(request.id.slice(0, 8)), await found(request.id.slice(0, 7))]).toEqual([[request.id], []]);
});

test("history is filtered by tool, person, owner and time, and an owner learns only how her routed call ended", async () => {
  const site = await newSite({ policy: toFinance });
  const [bob, boss] = [await site.person("bob", { groups: ["finance"] }), await site.person("boss", { admin: true })];
  const answer = async (person, verb, call, body = {}) => {
    const { request } = await site.agent.post("/v1/rounds", call);
    return (await person.post(`/v1/requests/${request.id}/${verb}`, body)).calls[0].id;
  };
  const routed = await answer(bob, "deny", refund, { reason: "Suspected fraud" });
  const byAna = await answer(site.ana, "approve", post("boss"));
  const byBoss = await answer(boss, "deny", { tool: "poster", args: {} });
  const listed = async (query, person = site.ana) =>
    (await person.get(`/v1/history?${query}`)).calls.map(({ id }) => id);

  const soon = new Date(Date.now() + 3_600_000).toISOString();
  for (const [query, ids] of Object.entries({
    "tool=Post": [byAna],
    "by=boss": [byBoss],
    "by=bos": [],
    "owner=bob": [],
    [`since=${soon}`]: [],
    [`owner=ana&until=${soon}`]: [byBoss, byAna],
    "routed=true": [byBoss, byAna, routed],
    "routed=true&by=bob&search=ref": [routed],
    "routed=true&search=fraud": [],
    "routed=true&search=A1": [],
    [`search=${byAna.slice(0, 8)}`]: [byAna],
    [`search=${byAna.slice(0, 7)}`]: [],
  })) {
    expect(await listed(query), query).toEqual(ids);
  }
  expect(await listed("routed=true", boss)).toEqual([byBoss, byAna]);
  expect((await boss.call("GET", `/v1/calls/${routed}?routed=true`)).status).toBe(404);
  const call = await site.ana.get(`/v1/calls/${routed}?routed=true`);
  expect([call.args, call.ending, call.routed]).toEqual([{}, { cause: "refused", by: "bob" }, true]);
});

test("a comment is kept in the audit trail without a secret, and the agent's result does not have it", async () => {
  const site = await newSite();
  const login = { tool: { name: "login", secrets: ["pin"] }, args: { pin: "31337" } };
  for (const verb of ["approve", "deny", "abort"]) {
    const { id, request } = await site.agent.post("/v1/rounds", login);
    await site.ana.post(`/v1/requests/${request.id}/${verb}`, { comment: `I ${verb} 31337` });
    expect(JSON.stringify(await site.agent.get(`/v1/rounds/${id}`))).not.toContain(`I ${verb}`);
  }
  const { events } = await site.ana.get("/v1/events");
  expect(events.flatMap(({ comment }) => comment ?? [])).toEqual([
    "I approve [secret]",
    "I deny [secret]",
    "I abort [secret]",
  ]);
});

test("a person has one test request at a time, which a policy can still block", async () => {
  const site = await newSite();
  const { id } = await site.ana.post("/v1/test-request", {});
  expect(await site.ana.post("/v1/test-request", {})).toEqual({ id });
  const strict = await newSite({ policy: { deny: ["holdpoint_test"] } });
  expect((await strict.ana.call("POST", "/v1/test-request", {})).body.detail).toContain(
    "The policy blocks the test call",
  );
});

test("a change of policy is on the trail even if a test request is the first round under it", async () => {
  const before = await newSite();
  await before.agent.post("/v1/rounds", refund);
  const after = await newSite({ store: before.location, keyName: "other", policy: toFinance });
  await after.ana.post("/v1/test-request", {});
  const { events } = await (await after.person("boss", { admin: true })).get("/v1/events?system=true");
  expect(events.filter(({ type }) => type === "policy.changed")).toMatchObject([{ source: "the server" }]);
});

test("trying a change to an account names the rules that it would leave short, and changes nothing", async () => {
  const site = await newSite({ policy: toFinance });
  const boss = await site.person("boss", { admin: true });
  expect((await boss.get("/v1/users")).groups).toEqual(["finance"]);
  await site.person("bob", { groups: ["finance"] });
  const tried = async (change) => (await boss.post("/v1/users/bob/try-change", change)).shortfalls.length;
  expect(
    await Promise.all([{ groups: [] }, { disabled: true }, { removed: true }, { admin: true }].map(tried)),
  ).toEqual([1, 1, 1, 0]);
  expect(await boss.get("/v1/shortfalls")).toEqual({ shortfalls: [] });
});
