import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { createGate } from "../../src/index.js";
import { loadDriver } from "../../src/store/sqlite/driver.js";
import { entries } from "../proof/journal.mjs";
import { scratchSchema, sql } from "./postgres.js";
import { scratchFolder } from "./scratch.js";
import { testTools } from "./tools.mjs";

/** For the suites that run once for each database. */
export const database = inject("backend");

/** Where a store may be made that goes when the test ends. */
export function scratchStore() {
  return database === "postgres" ? scratchSchema() : join(scratchFolder(), "store.db");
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
