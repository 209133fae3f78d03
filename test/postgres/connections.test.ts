import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { addAccount, makeLink, removeAccount } from "../../src/accounts/accounts.js";
import { callerWith } from "../../src/accounts/caller.js";
import { listAccessChanges } from "../../src/accounts/changes.js";
import { createKey, revokeKey } from "../../src/accounts/keys.js";
import { signInWithLink } from "../../src/accounts/sign-ins.js";
import { createGate, OutcomeUnknown } from "../../src/index.js";
import { openStore } from "../../src/wiring/open-store.js";
import { impatient, scratchSchema } from "../support/postgres.js";
import { openOn } from "../support/stores.js";
import { failureOf, lookup, refund, statuses } from "../support/world.js";
import { relayTo } from "./relay.js";

/** Breaks the connection at the first COMMIT of every write, and lets the one that follows through. */
function cutEachCommit(relay, fate) {
  const count = { commits: 0 };
  relay.inspect = (text, link) => {
    if (text.includes("BEGIN")) link.writing = text.includes("READ COMMITTED");
    // A round's change is one statement, which commits by itself.
    const commits = text.includes("destinationsSince") || (link.writing && text.includes("; COMMIT"));
    if (commits && count.commits++ % 2 === 0) return fate;
  };
  return count;
}

test.each(["cut before", "cut after"])("a connection that is %s each commit changes no outcome", async (fate) => {
  const relay = await relayTo(scratchSchema());
  const reviewed = [];
  const { inbox, step, ran } = await openOn(relay.url, {
    approvers: [({ id }) => reviewed.push(id) && "defer"],
    changes: { refund: { result: (_, { attempt }) => attempt > 1 || Promise.reject(new OutcomeUnknown()) } },
  });
  const count = cutEachCommit(relay, fate);

  await step([lookup, refund]);
  await expect.poll(() => inbox.list()).toMatchObject([{ status: "waiting" }]);
  const [request] = await inbox.list();
  await inbox.approve(request.id, { by: "ana", remember: true });
  expect(statuses(await step([lookup, refund]))).toEqual(["succeeded", "unknown"]);
  await inbox.resolve(request.calls[0].id, { by: "ana", outcome: "retry" });
  expect((await step([lookup, refund])).results[1].resolution.status).toBe("succeeded");
  expect(await inbox.grants()).toHaveLength(1);
  await inbox.revoke({ owner: "ana", thread: "t" });

  expect([ran(), reviewed]).toEqual([["lookup", "refund", "refund"], [request.id]]);
  const types = (await inbox.events()).map(({ type }) => type);
  const times = (type) => types.filter((each) => each === type).length;
  expect(["call.submitted", "request.decided", "call.running", "grant.revoked"].map(times)).toEqual([2, 1, 3, 1]);
  expect(count.commits).toBeGreaterThan(20);
});

test.each(["cut before", "cut after"])("a shared commit that is %s it has run records each step once", async (fate) => {
  const relay = await relayTo(scratchSchema());
  const { inbox, step, ran } = await openOn(relay.url);
  let cuts = 0;
  relay.inspect = (text) => (text.split("destinationsSince").length > 2 && cuts++ % 2 === 0 ? fate : undefined);
  const keys = Array.from({ length: 40 }, (_, index) => `step ${index}`);
  const rounds = await Promise.all(keys.map((key) => step([lookup], key)));

  expect(rounds.flatMap(statuses)).toEqual(keys.map(() => "succeeded"));
  expect(ran()).toHaveLength(keys.length);
  const types = (await inbox.events()).map(({ type }) => type);
  const times = (type) => types.filter((each) => each === type).length;
  expect(["call.submitted", "call.running", "call.succeeded"].map(times)).toEqual([40, 40, 40]);
  expect(cuts).toBeGreaterThan(0);
});

test.each(["cut before", "cut after"])(
  "a connection that is %s each commit changes no answer about access",
  async (fate) => {
    const relay = await relayTo(scratchSchema());
    const store = await openStore(relay.url);
    onTestFinished(() => store.close());
    cutEachCommit(relay, fate);
    await addAccount(store, "bo", {});
    const tokens = [
      await signInWithLink(store, await makeLink(store, "bo")),
      (await createKey(store, "k", { scope: "metrics" })).key,
    ];
    const callers = () => Promise.all(tokens.map(async (token) => (await callerWith(store, token))?.name));
    expect(await callers()).toEqual(["bo", "k"]);
    await revokeKey(store, "k");
    await removeAccount(store, "bo");
    expect([await callers(), (await listAccessChanges(store, 100)).length]).toEqual([[undefined, undefined], 5]);
  },
);

test.each([
  ["cut before", "succeeded", ["refund"]],
  ["cut after", "unknown", []],
])("if the database is lost with the claim %s its commit, no tool starts", async (fate, status, runs) => {
  impatient({ retryMs: 100 });
  const relay = await relayTo(scratchSchema());
  const { inbox, run, step, ran } = await openOn(relay.url, { leaseMs: 500 });
  await inbox.approve((await step([refund])).request.id, { by: "ana" });
  relay.inspect = (text, link) => {
    if (!text.includes("call.running")) return undefined;
    relay.refusing = true;
    relay.cutOthers(link);
    return fate;
  };
  expect(await failureOf(step([refund]))).toMatchObject({ code: "store_unavailable" });
  expect(ran()).toEqual([]);

  Object.assign(relay, { refusing: false, inspect: () => undefined });
  expect(statuses(await run.execute([refund], { key: "step" }))).toEqual([status]);
  expect(ran()).toEqual(runs);
});

test("a waiter whose connections all go silent still hears of its approval", async () => {
  const store = scratchSchema();
  const relay = await relayTo(store);
  const [agent, approver] = [await openOn(relay.url), await openOn(store)];
  let listening = false;
  relay.inspect = (text) => {
    listening ||= text.includes("LISTEN");
  };
  await Promise.all([1, 2, 3, 4].map(() => agent.inbox.list()));
  const round = agent.run.execute([refund]);
  await expect.poll(() => listening).toBe(true);
  impatient({ connectMs: 1000, answerMs: 1000, retryMs: 60_000 });
  relay.silence();
  await approver.inbox.approve((await approver.inbox.list())[0].id, { by: "ana" });
  expect([statuses(await round), agent.ran()]).toEqual([["succeeded"], ["refund"]]);
});

test("a password is in no error, whatever is wrong with the address", async () => {
  const relay = await relayTo(scratchSchema());
  const { host, username } = new URL(relay.url);
  const tries = {
    [`postgres://${username}:hunter2@${host}/no_such_database`]: "store_unavailable",
    [`postgres://${host}/no_such_database?user=${username}&password=hunter2`]: "store_unavailable",
    [`postgres://${username}:1/hunter2@${host}/postgres`]: "invalid_input",
    [`postgres://${username}:1?hunter2@${host}/postgres`]: "invalid_input",
    [`postgres://${username}:a#hunter2@${host}/postgres`]: "invalid_input",
    [`postgres://${username}:hunter2`]: "invalid_input",
    [`postgres:/${username}:hunter2@${host}`]: "invalid_input",
    [`postgres://${username}:hunter2@${host}/postgres?schema=a;b`]: "invalid_input",
    [`jdbc:postgresql://${host}/postgres?password=hunter2`]: "invalid_input",
    "dbname=postgres password=hunter2": "invalid_input",
  };
  for (relay.refusing of [false, true]) {
    for (const [store, code] of Object.entries(tries)) {
      const error = await failureOf(createGate({ store }));
      expect([store, error.code]).toEqual([store, code]);
      expect(inspect(error, { depth: 10, showHidden: true })).not.toContain("hunter2");
    }
  }
});
