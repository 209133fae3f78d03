import { HoldpointError } from "../../core/errors.js";
import type { PostgresPool } from "./pool.js";

export interface PostgresLocation {
  source: string | PostgresPool;
  schema: string;
  /** For messages, so it holds no password. */
  label: string;
}

const DEFAULT_SCHEMA = "holdpoint";
// It is written into statements, and must mean the same with or without quotes.
const SCHEMA_NAME = /^(?!pg_)[a-z_][a-z\d_]{0,62}$/;
// An @ after the host means that a / or ? in the password cut the URL short, and part of it would pass for a name.
const URL_PARTS = /^postgres(?:ql)?:\/\/(?:[^/?#]*@)?([^/?#@]*(?:\/[^?#@]*)?)(?:\?([^#@]*))?$/i;

function checkedSchema(schema: string): string {
  if (typeof schema === "string" && SCHEMA_NAME.test(schema)) return schema;
  const rule = "up to 63 lower-case letters, digits and underscores, starting with neither a digit nor pg_";
  throw new HoldpointError("invalid_input", `The store's schema must be named with ${rule}.`);
}

/** Quotes nothing of the URL, since a malformed one may have its password anywhere. */
export function malformedUrl(): HoldpointError {
  const form = "postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # @ or % in a part percent-encoded";
  return new HoldpointError("invalid_input", `A PostgreSQL store's URL must have the form ${form}.`);
}

export function locateUrl(url: string): PostgresLocation {
  const [, place, query] = URL_PARTS.exec(url) ?? [];
  // Without its @, `user:password` stands where the host and port should.
  if (place === undefined || !/^(\[[^\]]*\]|[^:/]*)(:\d{1,5})?(\/|$)/.test(place)) throw malformedUrl();
  const schema = checkedSchema(new URLSearchParams(query).get("schema") ?? DEFAULT_SCHEMA);
  return { source: url, schema, label: `postgres://${place} (schema ${schema})` };
}

export function locatePool(pool: PostgresPool, schema = DEFAULT_SCHEMA): PostgresLocation {
  return { source: pool, schema: checkedSchema(schema), label: `in PostgreSQL (schema ${schema})` };
}
