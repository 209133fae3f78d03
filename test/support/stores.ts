import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { takeCheckpoint } from "../../src/audit/checkpoint.js";
import { verifyTrail } from "../../src/audit/verify.js";
import { createGate } from "../../src/index.js";
import { loadDriver } from "../../src/store/sqlite/driver.js";
import { readTrail } from "../../src/store/trail.js";
import { openStore } from "../../src/wiring/open-store.js";
import { entries } from "../proof/journal.mjs";
import { scratchSchema, sql } from "./postgres.js";
import { scratchFolder, storeFolder } from "./scratch.js";
import { testTools } from "./tools.mjs";

/** For the suites that run once for each database. */
export const database = inject("backend");

/** Where a store may be made that goes when the test ends. */
export function scratchStore() {
  return database === "postgres" ? scratchSchema() : join(storeFolder(), "store.db");
}

/** Runs statements in a store's database, behind Holdpoint's back. */
export async function tamper(store, statements) {
  if (database === "postgres") return void (await sql(store, statements));
  const file = new (await loadDriver()).DatabaseSync(store);
  file.exec(statements);
  file.close();
}

/** Reads a store's database, behind Holdpoint's back. */
export async function rowsIn(store, query) {
  if (database === "postgres") return sql(store, query);
  const file = new (await loadDriver()).DatabaseSync(store);
  const rows = file.prepare(query).all();
  file.close();
  return rows.map((row) => ({ ...row }));
}

/** Every row of every table, as text, by table. */
export async function everyRowIn(store) {
  const tables =
    database === "postgres"
      ? "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()"
      : "SELECT name FROM sqlite_schema WHERE type = 'table'";
  const dump = async ({ name }) => [name, JSON.stringify(await rowsIn(store, `SELECT * FROM ${name}`))];
  return Object.fromEntries(await Promise.all((await rowsIn(store, tables)).map(dump)));
}

/** What `holdpoint audit verify` would find. */
export async function verified(store, expected) {
  const opened = await openStore(store);
  return verifyTrail(readTrail(opened), expected).finally(() => opened.close());
}

export async function checkpointOf(store) {
  const opened = await openStore(store);
  return takeCheckpoint(opened).finally(() => opened.close());
}

/** A gate on a store of this kind, a run on it, and the tools that have really run. */
export async function openOn(store, { changes, ...options } = {}) {
  const folder = scratchFolder();
  const effectsFile = join(folder, "effects.jsonl");
  const gate = await createGate({ store, policy: {}, tools: testTools(effectsFile, changes), ...options });
  onTestFinished(() => gate.close({ graceMs: 0 }));
  const run = gate.run({ owner: "ana", thread: "t", cwd: "/" });
  return {
    gate,
    inbox: gate.inbox,
    run,
    step: (calls, key = "step") => run.execute(calls, { key, waitMs: 0 }),
    ran: () => entries(effectsFile).map(({ tool }) => tool),
  };
}
