import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import * as accounts from "../../src/accounts/accounts.js";
import { callerWith, callerWithSlackId } from "../../src/accounts/caller.js";
import { listAccessChanges } from "../../src/accounts/changes.js";
import { createKey, revokeKey } from "../../src/accounts/keys.js";
import { signInWithLink } from "../../src/accounts/sign-ins.js";
import { listGrants, revoke } from "../../src/ledger/inbox/grants.js";
import { sleep } from "../../src/runtime/signals.js";
import { SEES_ALL } from "../../src/store/audiences.js";
import { startServer } from "../support/server.js";
import { newSite, refund, send } from "./site.js";

test("disabling ends every way in, at another server too, and enabling brings none of the old ones back", async () => {
  const { ana, as, follow, location, person, store, url } = await newSite();
  const other = await startServer({ store: location });
  onTestFinished(other.stop);
  const token = await other.person("boss", { admin: true });
  const change = (body) => send(other.url, "POST", "/v1/users/ana", { token, body });
  const credentials = { name: "ana", password: "a long password" };
  await ana.call("PUT", "/v1/session/password", { password: credentials.password });
  await change({ slack: "U012AB3CD" });
  const cookie = (await send(url, "POST", "/v1/session", { body: credentials })).headers["set-cookie"][0].split(";")[0];
  const link = await accounts.makeLink(store, "ana");
  const stream = await follow(ana);
  const poll = ana.call("GET", "/v1/events?after=now&waitMs=300000");
  const monitor = await person("boss", { admin: true });
  const metricsKey = as((await monitor.post("/v1/keys", { name: "m", scope: "metrics" })).key);
  await expect.poll(() => metricsKey.get("/metrics")).toMatch(/waiters 2$/m);
  const oldWays = async () => [
    (await ana.call("GET", "/v1/session")).status,
    (await send(url, "GET", "/v1/session", { headers: { cookie } })).status,
    (await as().call("POST", "/v1/tokens", { token: link })).status,
  ];

  await change({ disabled: true });
  expect(await oldWays()).toEqual([401, 401, 401]);
  expect((await as().call("POST", "/v1/tokens", credentials)).body.detail).toContain("disabled");
  expect((await monitor.call("POST", "/v1/users/ana/link")).status).toBe(403);
  expect(await callerWithSlackId(store, "U012AB3CD")).toBeUndefined();
  expect((await poll).status).toBe(401);
  await expect.poll(() => stream.ended).toBe(true);

  await change({ disabled: false });
  expect(await oldWays()).toEqual([401, 401, 401]);
  expect((await as().post("/v1/tokens", credentials)).name).toBe("ana");
  expect(await callerWithSlackId(store, "U012AB3CD")).toMatchObject({ kind: "person", name: "ana" });
});

test("a decision whose body arrives after its sender was disabled is refused", async () => {
  const { agent, ana, store, url } = await newSite();
  const { id } = (await agent.post("/v1/rounds", refund)).request;
  const headers = { authorization: `Bearer ${ana.token}`, expect: "100-continue" };
  const slow = request(`${url}/v1/requests/${id}/approve`, { method: "POST", headers, agent: false });
  await once(slow, "continue");
  await ana.get("/v1/session");
  await accounts.changeAccount(store, "ana", { disabled: true });
  await sleep(150);
  const [response] = await once(slow.end("{}"), "response");
  expect([response.resume().statusCode, (await agent.get(`/v1/requests/${id}`)).status]).toEqual([401, "waiting"]);
});

test("a link that races with disabling leaves no sign-in behind", async () => {
  const { store } = await newSite();
  for (let round = 0; round < 10; round++) {
    const link = await accounts.makeLink(store, "ana");
    const [token] = await Promise.all([
      signInWithLink(store, link).catch(({ code }) => expect(code).toBe("unauthenticated")),
      accounts.changeAccount(store, "ana", { disabled: true }),
    ]);
    await accounts.changeAccount(store, "ana", { disabled: false });
    expect(await callerWith(store, String(token))).toBeUndefined();
  }
});

test("admins cannot lock themselves out, nor each other by racing", async () => {
  const { person, store } = await newSite();
  const ways = [["POST", { admin: false }], ["POST", { disabled: true }], ["DELETE"]];
  for (const [index, [method, body]] of ways.entries()) {
    const names = [`a${index}`, `b${index}`];
    const [a, b] = [await person(names[0], { admin: true }), await person(names[1], { admin: true })];
    expect((await a.call(method, `/v1/users/${names[0]}`, body)).body.detail).toContain("your own access");
    await Promise.all([a.call(method, `/v1/users/${names[1]}`, body), b.call(method, `/v1/users/${names[0]}`, body)]);
    const left = (await accounts.listAccounts(store)).filter(
      (each) => names.includes(each.name) && each.admin && !each.disabled,
    );
    expect(left).toHaveLength(1);
  }
});

test("names, groups and Slack ids that could pass for another's are refused, and changes are recorded", async () => {
  const boss = await (await newSite()).person("boss", { admin: true });
  const name = "José/50% #1";
  const path = `/v1/users/${encodeURIComponent(name)}`;
  await boss.post("/v1/users", { name, groups: ["finance"], slack: "U012AB3CD" });
  for (const [body, detail] of [
    [{ name: "Ana" }, "already a user ana"],
    [{ name: "finance" }, "There is a group finance"],
    [{ name: "cli:ana" }, "colon"],
    [{ name: ".." }, "dots alone"],
    [{ name: "bo", groups: ["ana"] }, "would pass for a person"],
    [{ name: "bo", groups: ["cy@corp.example"] }, "would pass for a person"],
    [{ name: "bo", slack: "U012AB3CD" }, `belongs to ${name}`],
    [{ name: "bo", slack: "@bo" }, "looks like U012AB3CD"],
  ]) {
    expect((await boss.call("POST", "/v1/users", body)).body.detail).toContain(detail);
  }
  await boss.post(path, { admin: true, groups: ["finance"], slack: null });
  const { token } = await boss.post(`${path}/link`);
  await boss.call("DELETE", path);
  const { changes } = await boss.get("/v1/access-changes?last=4");
  expect(changes.map(({ at: _, ...change }) => change).reverse()).toEqual([
    { by: "boss", action: "user.added", name, to: { groups: ["finance"], slack: "U012AB3CD" } },
    {
      by: "boss",
      action: "user.changed",
      name,
      from: { admin: false, slack: "U012AB3CD" },
      to: { admin: true, slack: null },
    },
    { by: "boss", action: "user.link_made", name },
    { by: "boss", action: "user.removed", name },
  ]);
  expect(JSON.stringify(changes)).not.toContain(token);
});

test("a host app's admin manages keys, and no accounts", async () => {
  const { as } = await newSite({ authenticate: () => ({ kind: "person", name: "host-admin", admin: true }) });
  const { key } = await as().post("/v1/keys", { name: "new", scope: "owner", owner: "ana" });
  expect(await as(key).get("/v1/key")).toEqual({ name: "new", owner: "ana" });
  expect((await as().call("GET", "/v1/users")).status).toBe(403);
  expect(await as().get("/v1/session/methods")).toEqual({ password: false });
});

test("a write that is run again after it was kept gives its first answer, and is recorded once", async () => {
  const { agent, ana, store: real } = await newSite();
  // As PostgreSQL's store does when the reply to a commit is lost.
  const store = { ...real, write: (work) => real.write(work).then(() => real.write(work)) };
  const before = (await listAccessChanges(real, 100)).length;

  const { key } = await createKey(store, "k", { scope: "metrics" });
  expect(await callerWith(real, key)).toMatchObject({ name: "k" });
  expect(await revokeKey(store, "k")).toMatchObject({ name: "k" });
  expect(await accounts.addAccount(store, "bo", {})).toMatchObject({ name: "bo" });
  const link = await accounts.addFirstAdmin(store, "first");
  expect(await callerWith(real, await signInWithLink(store, link))).toMatchObject({ name: "first" });
  expect(await accounts.removeAccount(store, "bo")).toMatchObject({ name: "bo" });
  expect(await listAccessChanges(real, 100)).toHaveLength(before + 5);

  for (const targetOf of [({ id }) => id, ({ owner, thread }) => ({ owner, thread })]) {
    await ana.post(`/v1/requests/${(await agent.post("/v1/rounds", refund)).request.id}/approve`, { remember: true });
    const grants = await listGrants({ store }, SEES_ALL, {});
    expect([grants.length, await revoke({ store }, SEES_ALL, targetOf(grants[0]), "ana")]).toEqual([1, grants]);
  }
});
