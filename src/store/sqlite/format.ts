import { randomBytes } from "node:crypto";
import { HoldpointError } from "../../core/errors.js";
import { applyMigrations, MIGRATIONS, requireKnownFormat } from "../migrations/migrations.js";
import type { SqlValue } from "../rows.js";
import type { Connection } from "./connection.js";

/** "Hold" in ASCII. It marks the file as ours. */
const APPLICATION_ID = 0x486f6c64;

/** Another process that is migrating a large store holds the lock for far longer than any commit. */
const MIGRATION_WAIT_MS = 600_000;

const SETTINGS = [
  // On macOS a plain fsync leaves the data in the drive's cache. Elsewhere this changes nothing.
  "fullfsync = ON",
  "journal_mode = WAL",
  "synchronous = FULL",
  "foreign_keys = ON",
  // A deleted or rewritten row leaves no secret in the file.
  "secure_delete = ON",
  // Nor in a temporary one, to which a savepoint's copies of pages would spill.
  "temp_store = MEMORY",
  // In KiB. Room for the pages of a shared commit, which would otherwise be written twice.
  "cache_size = -16384",
  // In pages. Most of the log rewrites the same few, so a rarer checkpoint has little more to do.
  "wal_autocheckpoint = 4000",
];

export function readFormat(connection: Connection): number {
  const format = connection.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  return requireKnownFormat(connection.path, format);
}

function refuseForeignDatabase(connection: Connection): void {
  const [file] = connection.all<{ id: number; tables: number }>(
    "SELECT application_id AS id, (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id",
  );
  if (file?.id === APPLICATION_ID || file?.tables === 0) return;
  const message = `${connection.path} is another program's database, not a Holdpoint store. Choose another path.`;
  throw new HoldpointError("store_corrupt", message);
}

/** Brings the file to the current format, in one transaction. Safe when several processes start at once. */
export async function prepareDatabase(connection: Connection): Promise<void> {
  const found = await connection.retryWhileBusy(() => {
    // Before anything is written, so that a file that we refuse is left as it was.
    refuseForeignDatabase(connection);
    const format = readFormat(connection);
    connection.exec(`PRAGMA ${SETTINGS.join("; PRAGMA ")}`);
    return format;
  });
  if (found === MIGRATIONS.length) return;

  await connection.retryWhileBusy(() => connection.run("BEGIN IMMEDIATE"), found > 0 ? MIGRATION_WAIT_MS : undefined);
  await applyMigrations(MIGRATIONS, readFormat(connection), {
    exec: (script) => connection.exec(script),
    all: async <Row>(sql: string, ...parameters: SqlValue[]) => connection.all<Row>(sql, ...parameters),
    run: async (sql, ...parameters) => void connection.run(sql, ...parameters),
  });
  const key = randomBytes(32).toString("hex");
  connection.run("INSERT INTO settings (name, value) VALUES ('key', ?) ON CONFLICT DO NOTHING", key);
  connection.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
}
