import { copyFileSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { callerWith } from "../../src/accounts/caller.js";
import { listKeys } from "../../src/accounts/keys.js";
import { signInWithPassword } from "../../src/accounts/sign-ins.js";
import { MIGRATIONS } from "../../src/store/migrations/migrations.js";
import { POSTGRES_MIGRATIONS } from "../../src/store/postgres/schema.js";
import { openStore } from "../../src/wiring/open-store.js";
import { CALLS, digestOf, FIXTURE_SCHEMA, fixtureTools, PASSWORD, PLACE, POLICY } from "../fixtures/contents.mjs";
import formats from "../fixtures/formats.json";
import { schemaOf, sql } from "../support/postgres.js";
import { bundled, ROOT, start } from "../support/processes.js";
import { database, openOn, rowsIn, scratchStore, tamper, verified } from "../support/stores.js";
import { codeOf } from "../support/world.js";

const migrations = database === "sqlite" ? MIGRATIONS : POSTGRES_MIGRATIONS;

async function storeFrom(format) {
  const [store, name] = [scratchStore(), `${ROOT}test/fixtures/format-${format}`];
  if (database === "sqlite") copyFileSync(`${name}.sqlite`, store);
  else await sql(store, readFileSync(`${name}.postgres.sql`, "utf8").replaceAll(FIXTURE_SCHEMA, schemaOf(store)));
  return store;
}

test("every format has a fixture, and its migrations have not changed since", () => {
  const mend = "A released format needs a new migration. For one that is not released, run: npm run fixtures";
  const digests = migrations.map((_, index) => digestOf(migrations.slice(0, index + 1)));
  expect(
    Object.values(formats).map((each) => each[database]),
    mend,
  ).toEqual(digests);
});

test.each(Object.keys(formats))("a store of format %s carries on where it stopped", async (format) => {
  const ran = [];
  const tools = fixtureTools((args) => ran.push(args));
  const { gate, inbox } = await openOn(await storeFrom(format), { policy: POLICY, tools });
  const run = gate.run(PLACE);
  const resultOf = async (key) => (await run.execute(CALLS[key], { key })).results[0];
  const { cursor } = (await inbox.events()).at(-1);

  expect(await resultOf("done")).toMatchObject({ status: "succeeded", output: { receipt: 0 } });
  expect(await resultOf("denied")).toMatchObject({ status: "denied", message: expect.stringContaining("Too much.") });
  for (const key of ["unknown", "running"]) expect((await resultOf(key)).status).toBe("unknown");
  expect(await codeOf(resultOf("pruned"))).toBe("round_conflict");
  expect(ran).toEqual([]);

  const [waiting, voted] = await inbox.list();
  expect([waiting.messages, voted.calls[0].approvedBy]).toEqual([[{ role: "user", content: "waiting" }], ["bob"]]);
  await inbox.approve(waiting.id, { by: "ana" });
  await inbox.approve(voted.id, { by: { name: "cy", groups: ["finance"] } });
  expect((await gate.resume(waiting.round)).state).toEqual({ key: "waiting" });
  for (const key of ["edited", "voted"]) await resultOf(key);
  // The grant lets the same call through.
  await run.execute(CALLS.done, { waitMs: 0 });
  expect(ran).toEqual([2, 50, 4, 0].map((amount) => ({ amount, token: "not-a-real-secret" })));
  expect((await inbox.events({ after: cursor })).filter(({ type }) => type === "call.running")).toHaveLength(4);
});

test.each(Object.keys(formats))("a store of format %s keeps its users and keys", async (format) => {
  const store = await openStore(await storeFrom(format));
  onTestFinished(() => store.close());
  const caller = await callerWith(store, await signInWithPassword(store, "bob", PASSWORD));
  expect(caller).toMatchObject({ name: "bob", groups: ["finance"], admin: false });
  expect(await listKeys(store)).toMatchObject([{ name: "support", scope: "owner", owner: "ana" }]);
});

test("format 1's events are sealed as they stand, marked so, and the chain goes on from them", async () => {
  const store = await storeFrom(1);
  // Format 1's pruning left gaps, at the end too.
  await tamper(store, "DELETE FROM events WHERE seq IN ((SELECT min(seq) FROM events), (SELECT max(seq) FROM events))");
  const old = await rowsIn(store, "SELECT seq FROM events ORDER BY seq");
  const { gate, step } = await openOn(store);
  await step([{ tool: "lookup", args: { order: "A1" } }]);
  await gate.close();
  const found = await verified(store);
  expect(found).toMatchObject({ fault: undefined, migrated: old.length, unsealed: 0 });
  expect(found.events).toBeGreaterThan(old.length);

  await tamper(store, `UPDATE events SET salt = substr(salt, 3) WHERE seq = ${old[3].seq}`);
  expect((await verified(store)).fault).toMatchObject({ cursor: String(old[3].seq) });
});

const opening = (store, dieAt) =>
  start(process.execPath, [bundled("test/stored/opening-process.mjs"), JSON.stringify({ store, dieAt })]).ended;

test("a migration that is killed leaves format 1 whole, and processes that then start at once migrate it once", async () => {
  const store = await storeFrom(1);
  const stored = () =>
    Promise.all(["rounds", "calls", "events"].map((table) => rowsIn(store, `SELECT * FROM ${table}`)));
  const before = await stored();
  for (const dieAt of ["UPDATE rounds SET data", "DROP COLUMN data"]) {
    expect(await opening(store, dieAt)).toMatchObject({ signal: "SIGKILL" });
    expect(await stored()).toEqual(before);
  }

  const replies = await Promise.all([1, 2, 3].map(() => opening(store)));
  expect(replies.map(({ code, stderr }) => [code, stderr])).toEqual(Array(3).fill([0, ""]));
  const ids = await rowsIn(store, "SELECT id FROM requests WHERE status = 'waiting' ORDER BY seq");
  for (const { stdout } of replies) expect(JSON.parse(stdout)).toEqual(ids.map(({ id }) => id));
});

test("format 1's requests, fingerprints, cursors and decisions are the same after its migration", async () => {
  const store = await storeFrom(1);
  const events = await rowsIn(store, "SELECT seq, data FROM events ORDER BY seq");
  const rounds = (await rowsIn(store, "SELECT data FROM rounds ORDER BY seq")).map(({ data }) => JSON.parse(data));
  const { inbox } = await openOn(store, { policy: POLICY, tools: fixtureTools(() => {}) });

  const migrated = await inbox.events({ limit: events.length });
  expect(migrated).toMatchObject(events.map(({ seq, data }) => ({ cursor: String(seq), ...JSON.parse(data) })));
  const requests = rounds
    .flatMap((round) => round.requests)
    .map(({ id, fingerprint, status }) => ({ id, fingerprint, status }));
  expect((await inbox.list({ status: "all" })).reverse()).toMatchObject(requests);
  // A decision that is sent again after the upgrade is recognised, where any other would be too late.
  const [denied] = rounds.find(({ key }) => key === "denied").requests;
  await inbox.deny(denied.id, { by: "ana", reason: "Too much." });
  expect(await codeOf(inbox.deny(denied.id, { by: "ana" }))).toBe("already_decided");
});
