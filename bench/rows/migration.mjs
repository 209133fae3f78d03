// How long the first start takes on a store of format 1 that holds 100,000 calls.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { createGate } from "../../dist/index.js";
import { loadDriver } from "../../dist/store/sqlite/driver.js";
import { findPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { FIXTURE_SCHEMA } from "../../test/fixtures/contents.mjs";
import { report, scratchFolder } from "../measure.mjs";

const CALLS = 100_000;
const fixture = (ending) => new URL(`../../test/fixtures/format-1.${ending}`, import.meta.url);

/** Copies the fixture's approved and finished round, with its call, request, chat and events, under new ids. */
function multiplying() {
  const copies = `WITH RECURSIVE copies (n) AS (SELECT 10000000 UNION ALL SELECT n + 1 FROM copies WHERE n < ${10_000_000 + CALLS - 1})`;
  const original = "(SELECT id FROM rounds WHERE handle = 'key done')";
  const id = `substr(${original}, 1, 16) || n`;
  const renamed = (column) => `replace(${column}, ${original}, ${id})`;
  const copy = (table, columns, values, key = "round_id") =>
    `${copies} INSERT INTO ${table} (${columns}) SELECT ${values} FROM copies CROSS JOIN ${table} WHERE ${key} = ${original};`;
  return [
    copy(
      "rounds",
      "id, thread_id, gate, handle, created_at, version, delivered, data",
      `${id}, thread_id, gate, handle || n, created_at, version, delivered, ${renamed("data")}`,
      "id",
    ),
    copy(
      "calls",
      "id, round_id, position, status, search, data",
      `${renamed("id")}, ${id}, position, status, search, ${renamed("data")}`,
    ),
    copy("requests", "id, round_id, owner, thread, status", `id || n, ${id}, owner, thread, status`),
    copy("attachments", "round_id, kind, data", `${id}, kind, data`),
    copy("events", "at, owner, thread, gate, round_id, data", `at, owner, thread, gate, ${id}, ${renamed("data")}`),
  ].join("\n");
}

async function timeOpening(what, store) {
  const started = performance.now();
  const gate = await createGate({ store, policy: {} });
  const seconds = (performance.now() - started) / 1000;
  if ((await gate.inbox.list()).length !== 2) throw new Error("The open requests were not kept.");
  await gate.close();
  report(what, { figure: seconds, unit: " s" });
}

export default async function migration() {
  const file = join(scratchFolder(), "holdpoint.db");
  copyFileSync(fixture("sqlite"), file);
  const database = new (await loadDriver()).DatabaseSync(file);
  database.exec(`BEGIN; ${multiplying()} COMMIT`);
  database.close();
  await timeOpening("100,000 calls, SQLite", file);

  if (!findPostgres()) return console.log("  PostgreSQL is not installed.");
  const server = await startPostgres();
  try {
    const client = new pg.Client(server.url);
    await client.connect();
    await client.query(readFileSync(fixture("postgres.sql"), "utf8"));
    // The trigger would number each copied event again.
    await client.query(
      `SET search_path = ${FIXTURE_SCHEMA}; SET session_replication_role = replica; ${multiplying()} ANALYZE`,
    );
    await client.end();
    await timeOpening("100,000 calls, PostgreSQL", `${server.url}?schema=${FIXTURE_SCHEMA}`);
  } finally {
    await server.remove();
  }
}
