import { expect, test } from "vitest";
import { addAccount, addFirstAdmin, makeLink } from "../../src/accounts/accounts.js";
import { newSite, refund, send } from "./site.js";

const password = "correct horse battery";
const signIn = ({ url }, body, headers) => send(url, "POST", "/v1/session", { body, headers });
const cookieOf = (reply) => ({ cookie: reply.headers["set-cookie"][0].split(";")[0] });

test("no first admin is made beside an account whose name differs only in case", async () => {
  const { store } = await newSite();
  expect(await addFirstAdmin(store, "Ana")).toBeUndefined();
});

test("a link works once, on any server of the store, and is not itself a sign-in", async () => {
  const one = await newSite();
  const two = await newSite({ store: one.location, keyName: "second" });
  const links = await Promise.all([one, two].map(({ store }) => addFirstAdmin(store, "root")));
  const [token, ...others] = links.filter(Boolean);
  expect(others).toEqual([]);
  expect((await one.as(token).call("GET", "/v1/session")).status).toBe(401);

  const replies = await Promise.all([one, two, one].map((site) => signIn(site, { token })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  const won = replies.find(({ status }) => status === 200);
  expect(won.headers["set-cookie"][0]).toMatch(/; HttpOnly; SameSite=Strict$/);
  const headers = cookieOf(won);
  expect((await send(two.url, "GET", "/v1/session", { headers })).body).toMatchObject({ name: "root", admin: true });
  await send(one.url, "DELETE", "/v1/session", { headers });
  expect((await send(two.url, "GET", "/v1/session", { headers })).status).toBe(401);
});

test("guesses count across servers, even when sent at once, and a link still gets the person in", async () => {
  const one = await newSite();
  const two = await newSite({ store: one.location, keyName: "second" });
  await addAccount(one.store, "bob", { password });
  const guesses = await Promise.all(
    Array.from({ length: 8 }, (_, i) => signIn(i % 2 ? one : two, { name: "bob", password: `guess ${i}` })),
  );
  expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
  const locked = await signIn(one, { name: "bob", password });
  expect([locked.body.code, Number(locked.headers["retry-after"]) > 0]).toEqual(["too_many_attempts", true]);
  expect((await signIn(one, { name: "nobody", password })).body).toEqual(
    guesses.find(({ status }) => status === 401).body,
  );

  const headers = cookieOf(await signIn(one, { token: await makeLink(one.store, "bob") }));
  const put = (body) => send(one.url, "PUT", "/v1/session/password", { body, headers });
  expect((await put({ password: "short" })).status).toBe(422);
  expect((await put({ password: "a new password" })).status).toBe(204);
  const other = cookieOf(await signIn(two, { name: "bob", password: "a new password" }));
  expect((await put({ password })).status).toBe(403);
  expect((await put({ password, current: "a new password" })).status).toBe(204);
  expect((await send(one.url, "GET", "/v1/session", { headers: other })).status).toBe(401);
  expect((await send(one.url, "GET", "/v1/session", { headers })).status).toBe(200);
});

test("no key, token, password or argument reaches the log, and no credential the store", async () => {
  const site = await newSite();
  await addAccount(site.store, "bob", { password });
  const link = await makeLink(site.store, "bob");
  await signIn(site, { name: password, password });
  await site.agent.post("/v1/rounds", { tool: "post", args: { text: "hunter2" } });
  await site.ana.get("/v1/history?search=hunter2");
  await site.agent.call("POST", "/v1/rounds", '{"hunter2');
  const tables = ["accounts", "agent_keys", "sign_ins", "sign_in_attempts"];
  const rows = await Promise.all(tables.map((table) => site.store.read((tx) => tx.all(`SELECT * FROM ${table}`))));
  expect(rows.every((each) => each.length > 0)).toBe(true);
  expect(site.logs).toContainEqual(expect.objectContaining({ route: "/v1/rounds", status: 422, caller: "bot" }));
  for (const secret of [password, link, site.agent.token, site.ana.token, "hunter2"]) {
    expect(JSON.stringify([rows, site.logs])).not.toContain(secret);
  }
});

test("another origin or host is refused, and a form's post too", async () => {
  const site = await newSite({ hosts: ["holdpoint.internal"] });
  const { request } = await site.agent.post("/v1/rounds", refund);
  const cookie = cookieOf(await signIn(site, { token: await makeLink(site.store, "ana") }));
  const approve = async (headers) =>
    (
      await send(site.url, "POST", `/v1/requests/${request.id}/approve`, {
        body: "{}",
        headers: { ...cookie, ...headers },
      })
    ).status;
  for (const headers of [
    { origin: "https://other.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { "sec-fetch-site": "same-site" },
    { host: "other.example", origin: "http://other.example" },
    { host: "127.0.0.1.other.example" },
  ]) {
    expect(await approve(headers), JSON.stringify(headers)).toBe(403);
  }
  expect(await approve({ "content-type": "text/plain" })).toBe(422);
  expect((await signIn(site, { name: "ana", password }, { origin: "https://other.example" })).status).toBe(403);
  const statusAt = async (host, path) => (await send(site.url, "GET", path, { headers: { host } })).status;
  expect([await statusAt("other.example", "/"), await statusAt("other.example", "/healthz")]).toEqual([403, 200]);
  expect(await statusAt("holdpoint.internal:80", "/v1/openapi.json")).toBe(200);
  expect((await site.ana.get(`/v1/requests/${request.id}`)).status).toBe("waiting");
  expect(await approve({ origin: site.url, "sec-fetch-site": "same-origin" })).toBe(200);
});

test("behind TLS the cookie is Secure, and every response forbids framing and inline code", async () => {
  const site = await newSite({ url: "https://approvals.example" });
  const token = await makeLink(site.store, "ana");
  const host = "approvals.example";
  expect((await signIn(site, { token }, { host, origin: "http://approvals.example" })).status).toBe(403);
  const reply = await signIn(site, { token }, { host, origin: "https://approvals.example" });
  expect(reply.headers["set-cookie"][0]).toMatch(/^__Host-.*; Secure/);
  const strays = ["/assets/../../index.js", "/..%2findex.js", "/assets/..%2f..%2findex.js", "/v1/nothing"];
  const missing = await Promise.all(strays.map((path) => send(site.url, "GET", path)));
  expect(missing.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
  for (const { headers } of [reply, ...missing, await send(site.url, "GET", "/")]) {
    expect(headers["content-security-policy"]).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/,
    );
    expect(headers).toMatchObject({ "x-frame-options": "DENY", "x-content-type-options": "nosniff" });
  }
});
