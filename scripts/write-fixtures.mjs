// npm run fixtures: writes a store of the current format for each database, with a round in every lasting state.
// Those of a released format are never written again.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGate, OutcomeUnknown } from "holdpoint";
import { addAccount } from "../dist/accounts/accounts.js";
import { createKey } from "../dist/accounts/keys.js";
import { MIGRATIONS } from "../dist/store/migrations/migrations.js";
import { POSTGRES_MIGRATIONS } from "../dist/store/postgres/schema.js";
import { copySqlite } from "../dist/store/sqlite/copy.js";
import { openStore } from "../dist/wiring/open-store.js";
import { CALLS, digestOf, FIXTURE_SCHEMA, fixtureTools, PASSWORD, PLACE, POLICY } from "../test/fixtures/contents.mjs";
import { findPostgres, startPostgres } from "./throwaway-postgres.mjs";

const [fixtures, cli] = [join(process.cwd(), "test/fixtures"), join(process.cwd(), "dist/cli/main.js")];
const name = join(fixtures, `format-${MIGRATIONS.length}`);
const folder = mkdtempSync(join(tmpdir(), "holdpoint-fixtures-"));
// A round records these, and they should not be those of whoever runs this.
process.env.HOME = "/home/ana";
process.chdir("/");

/** Fills the store, and calls `capture` while its last call is still running. */
async function fill(store, capture) {
  const holdpoint = (...args) =>
    execFileSync(process.execPath, [cli, ...args], { env: { ...process.env, HOLDPOINT_STORE: store } });
  const tools = fixtureTools(async ({ amount }) => {
    if (amount === CALLS.unknown[0].args.amount) throw new OutcomeUnknown("No reply came.");
    if (amount === CALLS.running[0].args.amount) await capture();
    return { receipt: amount };
  });
  const gate = await createGate({ store, policy: POLICY, tools, leaseMs: 1000 });
  const run = gate.run({ ...PLACE, id: "run-1" });
  const step = (key) =>
    run.execute(CALLS[key], { key, waitMs: 0, state: { key }, messages: [{ role: "user", content: key }] });
  const ask = async (key) => (await step(key)).request.id;

  const opened = await openStore(store);
  await addAccount(opened, "bob", { groups: ["finance"], password: PASSWORD });
  await createKey(opened, "support", { scope: "owner", owner: "ana" });
  await opened.close();

  await step("pruned");
  holdpoint("prune", "--older-than", "0");
  await gate.inbox.approve(await ask("done"), { by: "ana", remember: true });
  await step("done");
  await gate.inbox.deny(await ask("denied"), { by: "ana", reason: "Too much." });
  await step("waiting");
  await gate.inbox.approve(await ask("edited"), { by: "ana", args: { amount: 50, token: "not-a-real-secret" } });
  await gate.inbox.approve(await ask("voted"), { by: { name: "bob", groups: ["finance"] } });
  await step("unknown");
  const { results } = await step("running");
  await gate.close();
  if (results[0].status !== "succeeded") throw new Error(results[0].message);
}

const file = join(folder, "store.db");
await fill(file, () => copySqlite(file, join(folder, "copy.db")));
copyFileSync(join(folder, "copy.db"), `${name}.sqlite`);
rmSync(folder, { recursive: true });

const postgres = await startPostgres();
await fill(`${postgres.url}?schema=${FIXTURE_SCHEMA}`, () => {
  const flags = ["--schema", FIXTURE_SCHEMA, "--inserts", "--no-owner", postgres.url];
  const dump = execFileSync(join(findPostgres(), "pg_dump"), flags, { encoding: "utf8" });
  // Less its comments, psql's own commands, and settings that only some versions know.
  writeFileSync(`${name}.postgres.sql`, dump.replace(/^(--|\\|SET ).*\n|^\n/gm, ""));
}).finally(postgres.remove);

const index = join(fixtures, "formats.json");
const digests = { sqlite: digestOf(MIGRATIONS), postgres: digestOf(POSTGRES_MIGRATIONS) };
const formats = { ...JSON.parse(readFileSync(index, "utf8")), [MIGRATIONS.length]: digests };
writeFileSync(index, `${JSON.stringify(formats, null, 2)}\n`);
