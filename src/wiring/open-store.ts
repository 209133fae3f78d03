import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { HoldpointError } from "../core/errors.js";
import { isName } from "../core/names.js";
import type { Check } from "../schema/options.js";
import { locatePool, locateUrl, malformedUrl, type PostgresLocation } from "../store/postgres/location.js";
import { isPool, type PostgresPool } from "../store/postgres/pool.js";
import { openSqlite } from "../store/sqlite/open.js";
import type { Store } from "../store/store.js";
import { holdpointHome } from "./home.js";

export type StoreOption = string | PostgresPool | { pool: PostgresPool; schema?: string };

function isPoolAndSchema(value: unknown): boolean {
  const { pool, schema: _, ...rest } = Object(value) as Record<string, unknown>;
  return isPool(pool) && Object.keys(rest).length === 0;
}

export const STORE_CHECK: Check = [
  // A URL with a token for its password is longer than a name may be.
  (value) => isName(value) || isPostgresUrl(value) || isPool(value) || isPoolAndSchema(value),
  'a path, ":memory:", a postgres:// URL, a pg Pool or { pool, schema }',
];

function isPostgresUrl(value: unknown): boolean {
  return typeof value === "string" && /^\s*postgres(ql)?:/i.test(value);
}

/** By default, the one store that the library, the CLI and the server share. A string is a SQLite path. */
export function locateStore(
  store: StoreOption = process.env.HOLDPOINT_STORE || join(holdpointHome(), "holdpoint.db"),
): string | PostgresLocation {
  if (typeof store !== "string") return isPool(store) ? locatePool(store) : locatePool(store.pool, store.schema);
  if (isPostgresUrl(store)) return locateUrl(store.trim());
  // Taken for a path, a mistyped address would become a file's name, password and all.
  if (/(^|\s)(host|dbname|password)\s*=/.test(store)) throw malformedUrl();
  const scheme = /([a-z][a-z\d+.-]+):\/\//i.exec(store)?.[1];
  // Taken literally, these would make a second store that no inbox looks at.
  const prefix = scheme ? `${scheme}://` : /^(file:|sqlite3?:|~(?=[/\\]))/i.exec(store)?.[0];
  if (!prefix) return store;
  const message = `A store must be a path, ":memory:" or begin with postgres://. This one has ${prefix} in it.`;
  throw new HoldpointError("invalid_input", scheme ? message : `${message} Write the file's plain path in full.`);
}

export async function openStore(store?: StoreOption): Promise<Store> {
  const location = locateStore(store);
  if (typeof location !== "string") return (await import("../store/postgres/open.js")).openPostgres(location);
  const opened = await openSqlite(location);
  // Agents are kept out of the rest of Holdpoint's own folder too.
  if (dirname(location) === holdpointHome()) opened.paths.push(realpathSync(holdpointHome()));
  return opened;
}
