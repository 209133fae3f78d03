import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { addAccount, makeLink, removeAccount } from "../../src/accounts/accounts.js";
import { createKey, revokeKey } from "../../src/accounts/keys.js";
import { signInWithProvider } from "../../src/accounts/provided.js";
import { newSite, refund, send } from "./site.js";

const OPEN = { status: 200 };
const SIGN_IN = { status: 401, body: { name: "nobody", password: "not the password" } };
/** The status for: the owner, an admin, another person, the owner's key, another's key, a metrics key. */
const PERSON = [200, 200, 200, 403, 403, 403];
const ADMIN = [403, 200, 403, 403, 403, 403];
const THEIRS = [200, 200, 404, 403, 403, 403];
const THEIR_AGENTS = [200, 200, 403, 403, 403, 403];
const LISTS = [200, 200, 200, 200, 200, 403];
const SHOWS = [200, 200, 404, 200, 404, 403];
const AGENT = [403, 403, 403, 200, 200, 403];
const ITS_OWN = [403, 403, 403, 200, 404, 403];

/** By operation: who may, and a function that sets up a request that would succeed. */
function cases({ store, agent, ana, unknownCall }) {
  let count = 0;
  const fresh = () => ({ ...refund, thread: `thread-${count++}` });
  const waiting = () => agent.post("/v1/rounds", fresh());
  const approved = async (body) => {
    const round = await waiting();
    await ana.post(`/v1/requests/${round.request.id}/approve`, body);
    return round;
  };
  const ofRequest = (body) => async () => {
    const { request } = await waiting();
    return { id: request.id, body: body?.(request) };
  };
  const ofRound = (body) => async () => ({ id: (await waiting()).id, body });
  const granted = async () =>
    (await ana.get(`/v1/grants?thread=${(await approved({ remember: true })).run.thread}`)).grants[0];
  const paused = (scope) => ana.post("/v1/pause", scope).then(() => scope);
  const none = () => ({});
  const ofUser = (body) => async () => ({ id: (await addAccount(store, `user-${count++}`, {})).name, body });
  const ofNewcomer = (body) => async () => {
    const who = { issuer: "https://id.example", subject: `${count++}`, label: "Zoe", verified: false };
    return {
      id: (await signInWithProvider(store, { ...who, groups: [], admin: false, allowed: true })).newcomer,
      body,
    };
  };
  const answers = ({ fingerprint, calls }) => ({ fingerprint, answers: [{ call: calls[0].id, decision: "approve" }] });
  return {
    submit: [ITS_OWN, () => ({ body: { ...refund, owner: "ana" } })],
    wait: [ITS_OWN, ofRound()],
    renew: [ITS_OWN, ofRound({ holder: "h" })],
    leave: [ITS_OWN, ofRound({})],
    cancelRound: [ITS_OWN, ofRound({})],
    resume: [ITS_OWN, ofRound({ tools: ["refund"] })],
    recordPrompt: [
      ITS_OWN,
      async () => ({
        id: (await agent.post("/v1/rounds", { ...fresh(), rejoin: true })).id,
        body: { host: "claude-code", answer: "shown" },
      }),
    ],
    listResumable: [AGENT, none],
    cancelRun: [ITS_OWN, () => ({ body: { owner: "ana", thread: "t", run: "r" } })],
    deleteThread: [ITS_OWN, () => ({ query: "?owner=ana&thread=t" })],
    listTurns: [ITS_OWN, () => ({ query: "?owner=ana&thread=t&gate=default" })],
    getTerms: [AGENT, () => ({ body: {} })],
    getKey: [AGENT, none],
    claim: [ITS_OWN, async () => ({ id: (await approved()).calls[0].id, body: {} })],
    settle: [
      ITS_OWN,
      async () => {
        const [{ id }] = (await approved()).calls;
        return { id, body: { token: (await agent.post(`/v1/calls/${id}/claim`)).token, output: 1 } };
      },
    ],
    verify: [ITS_OWN, async () => ({ id: await unknownCall(ana, fresh()), body: { attempt: 1, finding: "unsure" } })],
    report: [ITS_OWN, () => ({ body: { owner: "ana", thread: "t", callId: "c" } })],
    getSession: [PERSON, none],
    signOut: [PERSON, none],
    setPassword: [PERSON, () => ({ body: { password: "a long password" } })],
    makeOwnLink: [[403, 403, 403, 403, 403, 403], none],
    previewLink: [PERSON, async () => ({ body: { token: await makeLink(store, "ana") } })],
    tryUserChange: [ADMIN, ofUser({ removed: true })],
    getQueue: [PERSON, none],
    sendTestRequest: [PERSON, () => ({ body: {} })],
    listUsers: [ADMIN, none],
    addUser: [ADMIN, () => ({ body: { name: `user-${count++}`, groups: ["ops"] } })],
    changeUser: [ADMIN, ofUser({ admin: true, slack: "U012AB3CD" })],
    removeUser: [ADMIN, ofUser()],
    makeUserLink: [ADMIN, ofUser()],
    admitNewcomer: [ADMIN, ofNewcomer({ name: "zoe" })],
    dismissNewcomer: [ADMIN, ofNewcomer()],
    listKeys: [ADMIN, none],
    createKey: [ADMIN, () => ({ body: { name: `key-${count++}`, scope: "any-owner" } })],
    revokeKey: [ADMIN, async () => ({ id: (await createKey(store, `key-${count++}`, { scope: "metrics" })).name })],
    listAccessChanges: [ADMIN, none],
    listRequests: [LISTS, none],
    getRequest: [SHOWS, ofRequest()],
    decide: [THEIRS, ofRequest(answers)],
    approve: [THEIRS, ofRequest(none)],
    deny: [THEIRS, ofRequest(none)],
    abort: [THEIRS, ofRequest(none)],
    tryEdit: [THEIRS, ofRequest(({ calls }) => ({ call: calls[0].id, args: refund.args }))],
    listHistory: [LISTS, none],
    getCall: [SHOWS, async () => ({ id: (await waiting()).calls[0].id })],
    listUnknown: [LISTS, none],
    getInsights: [PERSON, none],
    listShortfalls: [ADMIN, none],
    listSuggestions: [PERSON, none],
    resolve: [THEIRS, async () => ({ id: await unknownCall(ana, fresh()), body: { outcome: "absent" } })],
    listGrants: [LISTS, none],
    revokeGrant: [THEIRS, granted],
    revokeThreadGrants: [THEIRS, async () => ({ query: `?owner=ana&thread=${(await granted()).thread}` })],
    listBudgets: [LISTS, none],
    resetBudget: [
      ADMIN,
      async () => {
        await waiting();
        return { body: { total: { name: "refunds" } } };
      },
    ],
    listPauses: [LISTS, none],
    pause: [THEIR_AGENTS, () => ({ body: { owner: "ana", agent: "other" } })],
    // Another agent's, since an owner cannot end the pause that the admin has made above.
    unpause: [THEIR_AGENTS, async () => ({ body: await paused({ owner: "ana", agent: `agent-${count++}` }) })],
    withdraw: [THEIR_AGENTS, () => ({ body: { owner: "ana", agent: "other" } })],
    listEvents: [LISTS, none],
    streamEvents: [LISTS, () => ({ method: "HEAD" })],
    exportAudit: [PERSON, none],
    getCheckpoint: [[403, 200, 403, 403, 403, 200], none],
    eraseOwner: [ADMIN, () => ({ body: { owner: "zoe" } })],
    listDestinations: [[403, 200, 403, 403, 403, 200], none],
    readMetrics: [[200, 200, 200, 200, 200, 200], none],
    signIn: SIGN_IN,
    signInForToken: SIGN_IN,
    listSignInMethods: OPEN,
    startSingleSignOn: { status: 404 },
    finishSingleSignOn: { status: 404 },
    checkHealth: OPEN,
    checkReadiness: OPEN,
    describeApi: OPEN,
  };
}

test("every route answers every kind of caller as it should, and as its description says", async () => {
  const site = await newSite({ policy: { budgets: { name: "refunds", tool: "refund", max: 1e6 } } });
  const api = await site.as().get("/v1/openapi.json");
  const ajv = new Ajv2020({
    strict: false,
    validateFormats: false,
    inlineRefs: false,
    code: { optimize: false },
  }).addSchema(api, "api");
  const table = cases(site);
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(table).sort());

  const gone = [await site.person("gone", { admin: true }), await site.keyed("gone", { scope: "any-owner" })];
  await removeAccount(site.store, "gone");
  await revokeKey(site.store, "gone");
  const strangers = [site.as(), site.as("hpk_made-up"), site.as("hps_made-up"), ...gone];
  const keys = [
    site.agent,
    await site.keyed("other", { scope: "owner", owner: "eve" }),
    await site.keyed("prometheus", { scope: "metrics" }),
  ];

  // Setting a password ends the sign-in with which the others are set up.
  operations.sort((a, b) => (a.operationId === "setPassword") - (b.operationId === "setPassword"));
  for (const { path, method, operationId } of operations) {
    const fits = (pointer, value) => {
      const validate = ajv.getSchema(
        `api#/paths/${encodeURIComponent(path.replaceAll("/", "~1"))}/${method}/${pointer}/schema`,
      );
      expect(validate(value), `${operationId}: ${JSON.stringify(validate.errors)}`).toBe(true);
    };
    const statusFor = async (caller, { id, query = "", body, method: other }) => {
      const reply = await caller.call(other ?? method.toUpperCase(), path.replace("{id}", id) + query, body);
      if (body) fits("requestBody/content/application~1json", body);
      if (typeof reply.body === "object") {
        const kind =
          reply.status === 200 ? "200/content/application~1json" : "default/content/application~1problem+json";
        fits(`responses/${kind}`, reply.body);
      }
      return reply.status === 204 ? 200 : reply.status;
    };
    const expected = table[operationId];
    if (!Array.isArray(expected)) {
      expect(await statusFor(site.as(), expected), operationId).toBe(expected.status);
      continue;
    }
    const [statuses, setUp] = expected;
    const callers = [
      await site.person("ana"),
      await site.person("boss", { admin: true }),
      await site.person("eve"),
      ...keys,
    ];
    const refused = await setUp();
    const seen = [];
    for (const [i, caller] of callers.entries())
      seen.push(await statusFor(caller, statuses[i] === 200 ? await setUp() : refused));
    for (const stranger of strangers) seen.push(await statusFor(stranger, refused));
    expect(seen, operationId).toEqual([...statuses, ...strangers.map(() => 401)]);
  }
});

test("no GET or HEAD of any route changes a request", async () => {
  const { agent, ana } = await newSite();
  const round = await agent.post("/v1/rounds", refund);
  const before = await ana.get("/v1/events");
  const paths = Object.keys((await ana.get("/v1/openapi.json")).paths).filter((path) => !path.endsWith("stream"));
  for (const path of paths) {
    const id = { rounds: round.id, calls: round.calls[0].id }[path.split("/")[2]] ?? round.request.id;
    for (const caller of [ana, agent]) {
      for (const method of ["GET", "HEAD"]) await caller.call(method, path.replace("{id}", id));
    }
  }
  expect(await ana.get("/v1/events")).toEqual(before);
  expect((await ana.call("GET", `/v1/requests/${round.request.id}/approve`)).status).toBe(405);
});

test("a key's lists hold only its own owner's", async () => {
  const { agent, ana, keyed, unknownCall } = await newSite();
  await unknownCall(ana);
  await ana.post(`/v1/requests/${(await agent.post("/v1/rounds", refund)).request.id}/approve`, { remember: true });
  const other = await keyed("other", { scope: "owner", owner: "eve" });
  const lists = {
    requests: "requests?status=all&owner=ana",
    calls: "history",
    grants: "grants",
    events: "events",
    rounds: "rounds",
  };
  for (const [name, path] of [...Object.entries(lists), ["calls", "unknown"]]) {
    expect((await agent.get(`/v1/${path}`))[name], path).not.toEqual([]);
    expect((await other.get(`/v1/${path}`))[name], path).toEqual([]);
  }
});

test("a key's filters narrow what it sees, and never widen it", async () => {
  const { agent, keyed } = await newSite();
  const other = await keyed("other", { scope: "owner", owner: "eve" });
  // Named after the other owner, so that parameters bound in the wrong order would match it.
  const { request } = await agent.post("/v1/rounds", { ...refund, thread: "eve" });
  for (const name of ["requests", "events"]) {
    const count = async (key, query) => (await key.get(`/v1/${name}?${query}`))[name].length;
    expect(await count(agent, "thread=eve")).toBeGreaterThan(0);
    expect(await count(agent, "owner=eve")).toBe(0);
    for (const query of ["thread=ana", "owner=ana", "owner=ana&thread=eve"]) expect(await count(other, query)).toBe(0);
  }
  expect((await agent.get(`/v1/requests?idPrefix=${request.id.slice(0, 4)}`)).requests).toHaveLength(1);
});

test("a decision names nobody: it is the sign-in's, and a key never borrows a cookie", async () => {
  const { agent, ana, person, url } = await newSite();
  const { request } = await agent.post("/v1/rounds", refund);
  const path = `/v1/requests/${request.id}/approve`;
  expect((await ana.call("POST", path, { by: "boss" })).body).toMatchObject({ status: 422, code: "invalid_decision" });
  const [name] = (await (await person("eve")).call("DELETE", "/v1/session")).headers["set-cookie"][0].split("=");
  const headers = { cookie: `${name}=${ana.token}` };
  expect((await send(url, "POST", path, { token: agent.token, headers })).status).toBe(403);
  expect((await send(url, "POST", path, { headers })).body.outcome.by).toBe("ana");
});
