import { copyFileSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { callerWith } from "../../src/accounts/caller.js";
import { listKeys } from "../../src/accounts/keys.js";
import { signInWithPassword } from "../../src/accounts/sign-ins.js";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { POSTGRES_MIGRATIONS } from "../../src/store/postgres/schema.js";
import { openStore } from "../../src/wiring/open-store.js";
import { CALLS, digestOf, FIXTURE_SCHEMA, fixtureTools, PASSWORD, PLACE, POLICY } from "../fixtures/contents.mjs";
import formats from "../fixtures/formats.json";
import { schemaOf, sql } from "../support/postgres.js";
import { ROOT } from "../support/processes.js";
import { database, openOn, scratchStore } from "../support/stores.js";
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
