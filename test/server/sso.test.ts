import { describe, expect, onTestFinished, test } from "vitest";
import { addAccount, changeAccount, listAccounts, setPassword } from "../../src/accounts/accounts.js";
import { admitNewcomer, listNewcomers } from "../../src/accounts/newcomers.js";
import { profileFrom } from "../../src/server/sso/claims.js";
import { createHandler } from "../../src/wiring/create-handler.js";
import { newCli } from "../support/cli.js";
import { startProvider, verified } from "../support/provider.js";
import { startServer } from "../support/server.js";
import { scratchStore, send } from "./site.js";

/** Keeps cookies by name, and follows no redirect by itself. */
function newBrowser() {
  const cookies = new Map();
  return async (url, init) => {
    const cookie = [...cookies.values()].join("; ");
    const response = await fetch(url, { ...init, redirect: "manual", headers: { cookie } });
    for (const [pair] of response.headers.getSetCookie().map((line) => line.split(";")))
      cookies.set(pair.split("=")[0], pair);
    const to = response.headers.get("location");
    return { status: response.status, to: to && new URL(to, url).href, body: await response.text() };
  };
}

async function newSso(people, { inIdToken, inAccessToken, clientAuth, ...settings } = {}) {
  const provider = await startProvider(people, { inIdToken, inAccessToken, clientAuth });
  const location = scratchStore();
  const oidc = { ...provider.client, allowDomains: ["corp.example"], adminGroups: ["root"], ...settings };
  const start = async (options) => {
    const server = await startServer({ store: location, oidc, ...options });
    onTestFinished(server.stop);
    return server;
  };
  const server = await start();
  provider.serve(server.url);

  /** Goes as far as the address to which the provider sends the browser back. */
  async function begin(login, query = "") {
    const browser = newBrowser();
    const form = await browser((await browser(`${server.url}/v1/sso/start${query}`)).to);
    const resumed = await browser(form.to, { method: "POST", body: new URLSearchParams({ login }) });
    return { browser, callback: (await browser(resumed.to)).to };
  }
  async function finish({ browser, callback }) {
    const { to } = await browser(callback);
    const session = async () => JSON.parse((await browser(`${server.url}/v1/session`)).body);
    return { to, browser, session, refusal: /sso=(\w+)/.exec(to)?.[1], ...(await session()) };
  }
  const signIn = async (...args) => finish(await begin(...args));
  const names = async () => (await listAccounts(server.store)).map(({ name }) => name);
  return { ...server, provider, start, begin, finish, signIn, names };
}

describe("who gets in, and as whom", () => {
  test("the subject finds the account, and each sign-in refreshes what the provider gives", async () => {
    const people = { s1: verified("Ana@corp.example", ["finance", "root"]) };
    const { signIn, store, names } = await newSso(people);
    const first = await signIn("s1");
    expect(first).toMatchObject({
      name: "ana@corp.example",
      admin: true,
      groups: ["finance", "root"],
      password: "off",
    });
    await changeAccount(store, first.name, { groups: ["oncall"] });

    people.s1 = verified("ana.new@corp.example", ["ops"]);
    await signIn("s1");
    expect(await first.session()).toMatchObject({ name: first.name, admin: false, groups: ["oncall", "ops"] });
    people.s2 = verified("ana@corp.example");
    expect(await signIn("s2")).toMatchObject({ refusal: "waiting", status: 401 });
    expect(await names()).toEqual([first.name]);

    people.s1 = verified("ana@elsewhere.example");
    expect((await signIn("s1")).refusal).toBe("not_allowed");
    expect((await first.session()).status).toBe(401);
  });

  test("nobody else gets in: not by another domain, a like one, or an address that is not verified", async () => {
    const people = {
      other: verified("eve@elsewhere.example"),
      suffix: verified("eve@notcorp.example"),
      twice: verified("eve@corp.example@elsewhere.example"),
      unverified: { email: "eve@corp.example", email_verified: false },
      unsaid: { email: "eve@corp.example" },
    };
    const { signIn, names, store } = await newSso(people);
    for (const login of Object.keys(people)) {
      expect(await signIn(login), login).toMatchObject({ refusal: "not_allowed", status: 401 });
    }
    expect([await names(), await listNewcomers(store)]).toEqual([[], []]);
  });

  test("a local account is never taken by its name, nor doubled, even while disabled: an admin links it", async () => {
    const people = { s1: verified("ana@corp.example"), s2: verified("bo@corp.example") };
    const { signIn, store, names, url, logs } = await newSso(people);
    const credentials = { name: "ana@corp.example", password: "a long password" };
    await addAccount(store, credentials.name, { groups: ["finance"], password: credentials.password });
    const { token } = (await send(url, "POST", "/v1/tokens", { body: credentials })).body;
    expect((await signIn("s1")).refusal).toBe("waiting");
    expect(logs.filter(({ level }) => level === "warn")).toMatchObject([
      { person: "ana@corp.example", message: expect.stringContaining("holdpoint users newcomers") },
    ]);
    await admitNewcomer(store, (await listNewcomers(store))[0].id, { account: credentials.name });
    expect(await signIn("s1")).toMatchObject({ name: credentials.name, groups: ["finance"] });
    expect((await send(url, "GET", "/v1/session", { token })).status).toBe(401);
    expect((await send(url, "POST", "/v1/tokens", { body: credentials })).status).toBe(401);
    await expect(setPassword(store, credentials.name, "another password")).rejects.toMatchObject({ code: "forbidden" });

    await addAccount(store, "bo", {});
    await changeAccount(store, "bo", { disabled: true });
    expect((await signIn("s2")).refusal).toBe("waiting");
    await admitNewcomer(store, (await listNewcomers(store))[0].id, { account: "bo" });
    expect(await signIn("s2")).toMatchObject({ refusal: "disabled", status: 401 });
    await changeAccount(store, "bo", { disabled: false });
    expect((await signIn("s2")).name).toBe("bo");
    expect(await names()).toEqual([credentials.name, "bo"]);
  });

  test("a name passes for no group, and a group for no person", async () => {
    const people = {
      s1: { preferred_username: "finance", realm: { roles: "staff" } },
      s2: { ...verified("bo@corp.example"), realm: { roles: ["staff", "ana", "cy@corp.example", "fin\u200bance", 7] } },
    };
    const { signIn, store } = await newSso(people, {
      inIdToken: true,
      groupsClaim: "realm.roles",
      allowGroups: ["staff"],
    });
    expect((await signIn("s1")).refusal).toBe("waiting");
    const [newcomer] = await listNewcomers(store);
    expect(newcomer).toMatchObject({ label: "finance", verified: false });
    await admitNewcomer(store, newcomer.id, { name: "ana" });
    expect((await signIn("s2")).groups).toEqual(["staff"]);
    await expect(addAccount(store, "staff", {})).rejects.toMatchObject({ code: "already_exists" });
  });

  test("first sign-ins that race make one account", async () => {
    const { begin, finish, names } = await newSso({ s1: verified("ana@corp.example") });
    const flows = await Promise.all([1, 2, 3].map(() => begin("s1")));
    expect((await Promise.all(flows.map(finish))).map(({ name }) => name)).toEqual(Array(3).fill("ana@corp.example"));
    expect(await names()).toHaveLength(1);
  });

  test("at Google the domain is the hosted one, and nameClaim must give an address", () => {
    const token = { iss: "https://accounts.google.com", sub: "1", ...verified("ana@corp.example") };
    const settings = { allowDomains: ["corp.example"] };
    expect([token, { ...token, hd: "corp.example" }].map((each) => profileFrom(each, {}, settings).allowed)).toEqual([
      false,
      true,
    ]);
    const named = (upn) => profileFrom(token, { upn }, { nameClaim: "upn" }).verified;
    expect(["ana@corp.example", "finance", "\u212Aim@corp.example"].map(named)).toEqual([true, false, false]);
  });
});

describe("providers' habits", () => {
  test("Entra ID admits by domain on xms_edov or a nameClaim, and never on a bare email", async () => {
    const entra = { tid: "tenant", email: "ana@corp.example" };
    const people = { vouched: { ...entra, xms_edov: true }, bare: entra, denied: { ...entra, xms_edov: false } };
    const { signIn, logs } = await newSso(people, { inIdToken: true });
    expect((await signIn("vouched")).name).toBe("ana@corp.example");
    for (const login of ["bare", "denied"]) expect((await signIn(login)).refusal).toBe("not_allowed");
    expect(logs).toContainEqual(
      expect.objectContaining({ level: "warn", message: expect.stringContaining("xms_edov") }),
    );

    const token = { iss: "https://login.microsoftonline.com/tenant/v2.0", sub: "1", ...entra };
    const isAdmitted = ([nameClaim, upn]) =>
      profileFrom({ ...token, upn }, {}, { nameClaim, allowDomains: ["corp.example"] }).allowed;
    const guest = "eve_elsewhere.example#EXT#@corp.example";
    expect([["upn", "ana@corp.example"], ["upn", guest], ["email"]].map(isAdmitted)).toEqual([true, false, false]);
  });

  test("a list of groups that Entra ID withholds wipes nobody's groups, and says so", async () => {
    const people = { s1: verified("ana@corp.example", ["finance"]) };
    const { signIn, store, logs } = await newSso(people, { inIdToken: true });
    await signIn("s1");
    people.s1 = { ...people.s1, groups: undefined, hasgroups: true };
    expect((await signIn("s1")).refusal).toBe("too_many_groups");
    expect((await listAccounts(store))[0].sso.groups).toEqual(["finance"]);
    expect(logs).toContainEqual(
      expect.objectContaining({ level: "warn", message: expect.stringContaining("withheld") }),
    );

    people.s2 = { ...people.s1, email: "bo@corp.example" };
    expect(await signIn("s2")).toMatchObject({ name: "bo@corp.example", groups: [] });
    const token = { iss: "https://id.example", sub: "1", _claim_names: { groups: "src1" } };
    expect(profileFrom(token, {}, {}).groupsWithheld).toBe(true);
  });

  test("Keycloak's roles are found in the access token", async () => {
    const inAccessToken = { s1: { realm_access: { roles: ["finance", "root"] } } };
    const settings = { inIdToken: true, inAccessToken, groupsClaim: "realm_access.roles" };
    const { signIn } = await newSso({ s1: verified("ana@corp.example") }, settings);
    expect(await signIn("s1")).toMatchObject({ admin: true, groups: ["finance", "root"] });
  });
});

describe("the flow", () => {
  const people = { s1: verified("ana@corp.example") };

  test("an answer counts once, in the browser that asked, at any server", async () => {
    const { begin, finish, start, url } = await newSso(people);
    const [mine, theirs] = [await begin("s1", "?to=requests/abc"), await begin("s1")];
    const refused = async (flow) => (await finish(flow)).refusal;
    expect(await refused({ ...mine, browser: newBrowser() })).toBe("expired");
    expect(await refused({ ...mine, browser: theirs.browser })).toBe("expired");
    const other = await start({ url });
    const done = await finish({ ...mine, callback: mine.callback.replace(url, other.url) });
    expect(done).toMatchObject({ name: "ana@corp.example", to: `${other.url}/#/requests/abc` });
    expect(await refused(mine)).toBe("expired");

    const swapped = new URL(theirs.callback);
    swapped.searchParams.set("code", new URL((await begin("s1")).callback).searchParams.get("code"));
    expect(await finish({ ...theirs, callback: swapped })).toMatchObject({ refusal: "failed", status: 401 });
  });

  test("it returns to a page of the inbox, and nowhere else", async () => {
    const { signIn, url } = await newSso(people);
    for (const to of ["//elsewhere.example", "https://elsewhere.example", "requests/../..", "x#token=hpl_1", "a b"]) {
      expect((await signIn("s1", `?${new URLSearchParams({ to })}`)).to).toBe(`${url}/#/requests`);
    }
    expect((await signIn("", "?to=grants")).to).toBe(`${url}/#/grants?sso=declined`);
  });

  test("while the provider is away the server works, says so, and recovers", async () => {
    const { provider, begin, finish, signIn, url } = await newSso(people);
    provider.away = true;
    expect((await newBrowser()(`${url}/v1/sso/start`)).to).toContain("sso=unavailable");
    expect((await send(url, "GET", "/readyz")).status).toBe(200);
    provider.away = false;
    const flow = await begin("s1");
    provider.away = true;
    expect((await finish(flow)).refusal).toBe("unavailable");
    provider.away = false;
    expect((await signIn("s1")).name).toBe("ana@corp.example");
  });

  test.for(["none", "client_secret_basic"])("it works where the client's authentication is %s", async (clientAuth) => {
    expect((await (await newSso(people, { clientAuth })).signIn("s1")).name).toBe("ana@corp.example");
  });

  test("a terminal's sign-in ends with the one that made its link, so a leaver has no more than a day", async () => {
    const { signIn, store, url } = await newSso(people);
    const { browser } = await signIn("s1");
    await store.write((tx) => tx.run("UPDATE sign_ins SET expires_at = expires_at - 3600000"));
    const link = JSON.parse((await browser(`${url}/v1/session/link`, { method: "POST" })).body);
    expect((await send(url, "POST", "/v1/tokens", { body: link })).status).toBe(200);
    const [first, second] = await store.read((tx) => tx.all("SELECT expires_at FROM sign_ins"));
    expect(second).toEqual(first);
  });

  test("a wrong client secret is named in the log, which holds no secret", async () => {
    const { signIn, logs } = await newSso(people, { clientSecret: "the wrong secret" });
    expect((await signIn("s1")).refusal).toBe("failed");
    expect(logs.find(({ level }) => level === "warn").error).toContain("invalid_client");
    expect(JSON.stringify(logs)).not.toContain("wrong secret");
  });

  test("passwords can be off; a terminal signs in by a link, which cannot make another", async () => {
    const { signIn, store, url } = await newSso(people, { passwordSignIn: false });
    const { browser } = await signIn("s1");
    const body = { name: "bo", password: "a long password" };
    await addAccount(store, body.name, body);
    for (const path of ["/v1/tokens", "/v1/session"])
      expect((await send(url, "POST", path, { body })).status).toBe(403);
    const link = JSON.parse((await browser(`${url}/v1/session/link`, { method: "POST" })).body);
    const { token, name } = (await send(url, "POST", "/v1/tokens", { body: link })).body;
    expect([name, (await send(url, "POST", "/v1/session/link", { token })).status]).toEqual(["ana@corp.example", 403]);
  });
});

// There the adapter replaces the global Response, which the OpenID client checks its answers against.
test("a person signs in through holdpoint serve", async () => {
  const provider = await startProvider({ s1: verified("ana@corp.example") });
  const oidc = {
    ...provider.client,
    clientSecret: { env: "SECRET" },
    allowDomains: ["corp.example"],
    adminGroups: ["root"],
  };
  const env = { HOLDPOINT_SERVE_SETTINGS: JSON.stringify({ oidc }), SECRET: provider.client.clientSecret };
  const server = (await newCli()).spawn(["serve", "--port", "0"], { env });
  await server.says("sign-in link");
  const [, url] = /listening on (\S+)/.exec(server.output.stdout);
  provider.serve(url);

  const browser = newBrowser();
  const form = await browser((await browser(`${url}/v1/sso/start`)).to);
  const resumed = await browser(form.to, { method: "POST", body: new URLSearchParams({ login: "s1" }) });
  await browser((await browser(resumed.to)).to);
  expect(JSON.parse((await browser(`${url}/v1/session`)).body)).toMatchObject({ name: "ana@corp.example" });
});

test.each([
  [{ allowEveryone: undefined }, "must say who may sign in"],
  [{ allowEveryone: false, allowGroups: [] }, "must say who may sign in"],
  [{ allowGroups: ["staff"] }, "would undo"],
  [{ issuer: "https://accounts.google.com" }, "anybody with a Google account"],
  [{ issuer: "http://login.example" }, "must be an https address"],
  [{ issuer: "http://127.0.0.1.example" }, "must be an https address"],
  [{ clientId: undefined }, "clientId is missing"],
  [{ allowedGroups: ["staff"] }, "is not one of"],
])("the settings %j are refused", async (change, message) => {
  const oidc = { issuer: "https://login.example", clientId: "c", allowEveryone: true, ...change };
  await expect(createHandler({ store: ":memory:", policy: {}, oidc })).rejects.toThrow(message);
});
