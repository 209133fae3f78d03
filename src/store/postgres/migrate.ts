import { randomBytes } from "node:crypto";
import { HoldpointError } from "../../core/errors.js";
import { applyMigrations, requireKnownFormat } from "../migrations/migrations.js";
import type { SqlValue } from "../rows.js";
import { LOCK_CLASS } from "./commit.js";
import type { Connection } from "./connection.js";
import type { PostgresLocation } from "./location.js";
import { POSTGRES_MIGRATIONS } from "./schema.js";
import { TIMEOUTS } from "./timeouts.js";
import { beginStatement } from "./transactions.js";

const OLDEST_VERSION = 13;
const CONVERSION_IDLE_MS = 60_000;

type Query = <Row>(sql: string, ...parameters: SqlValue[]) => Promise<Row[]>;

interface SchemaInfo {
  version: number;
  encoding: string;
  schemas: number;
  relations: number;
  marks: number;
}

const SCHEMA_INFO = `
  SELECT current_setting('server_version_num')::integer / 10000 AS version,
    current_setting('server_encoding') AS encoding,
    count(n.oid) AS schemas, count(c.oid) AS relations, count(*) FILTER (WHERE relname = 'holdpoint_format') AS marks
  FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid WHERE nspname = ?`;

/** The store's format: 0 in an empty schema, and undefined where there is no schema. */
async function readFormat(query: Query, { schema, label }: PostgresLocation): Promise<number | undefined> {
  const [{ version, encoding, schemas, relations, marks }] = (await query<SchemaInfo>(SCHEMA_INFO, schema)) as [
    SchemaInfo,
  ];
  if (version < OLDEST_VERSION || !["UTF8", "SQL_ASCII"].includes(encoding)) {
    const needs = `PostgreSQL ${OLDEST_VERSION} or later and the encoding UTF8`;
    throw new HoldpointError("store_unavailable", `The store ${label} needs ${needs}, not ${version} and ${encoding}.`);
  }
  if (relations === 0) return schemas === 0 ? undefined : 0;
  const [row] = marks > 0 ? await query<{ format: number }>(`SELECT format FROM "${schema}".holdpoint_format`) : [];
  if (row) return row.format;
  const message = `The store ${label} holds another program's tables. Give Holdpoint a schema of its own.`;
  throw new HoldpointError("store_corrupt", message);
}

/** Brings the schema to the current format, and gives the store's key. Safe when several processes start at once. */
export async function migrate(
  connection: Connection,
  location: PostgresLocation,
  migrations: readonly string[] = POSTGRES_MIGRATIONS,
): Promise<string> {
  const { schema, label } = location;
  const query: Query = (sql, ...parameters) => connection.query(sql, parameters, TIMEOUTS.answerMs);
  const untimed: Query = (sql, ...parameters) => connection.query(sql, parameters, Infinity);
  await query(beginStatement("write", schema));
  let format = await readFormat(query, location);
  if ((format ?? 0) < migrations.length) {
    // Waiting with the lock that reading took would deadlock with a process that is migrating.
    await query(`ROLLBACK; ${beginStatement("write", schema)}`);
    // Whoever is ahead of us may need long for a large store.
    await untimed(`SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(${LOCK_CLASS}, hashtext('${schema}'))`);
    format = await readFormat(query, location);
  }
  requireKnownFormat(label, format ?? 0, migrations.length);

  // Not IF NOT EXISTS, which needs the right to create one even where it is there.
  if (format === undefined) await query(`CREATE SCHEMA "${schema}"`);
  // The path is set again, since the server remembers that it had no such schema.
  if (!format) await query(`SET LOCAL search_path = "${schema}"; CREATE TABLE holdpoint_format AS SELECT 0 AS format`);
  if ((format ?? 0) < migrations.length) {
    // Every transaction reads this table first, so this waits for older processes' work, and later work sees the change.
    await untimed("SET LOCAL statement_timeout = 0; LOCK TABLE holdpoint_format");
    // Converting a page of large rounds takes a while, but a process that has frozen must still let go.
    await query(`SET LOCAL idle_in_transaction_session_timeout = ${CONVERSION_IDLE_MS}`);
    const run = async (sql: string, ...parameters: SqlValue[]): Promise<void> =>
      void (await untimed(sql, ...parameters));
    await applyMigrations(migrations, format ?? 0, { exec: untimed, all: untimed, run });
    await query("UPDATE holdpoint_format SET format = ?", migrations.length);
  }
  if (!format) await query("INSERT INTO settings (name, value) VALUES ('key', ?)", randomBytes(32).toString("hex"));

  const [key] = await query<{ value: string }>(`SELECT value FROM "${schema}".settings WHERE name = 'key'`);
  if (!key) throw new HoldpointError("store_corrupt", `The store ${label} is corrupt: it has lost its key.`);
  await query("COMMIT");
  return key.value;
}
