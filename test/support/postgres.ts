import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { newId } from "../../src/core/ids.js";
import { TIMEOUTS } from "../../src/store/postgres/timeouts.js";

export const schemaOf = (url) => new URL(url).searchParams.get("schema");

/** Runs statements on a connection of their own, in the URL's schema, and gives the last one's rows. */
export async function sql(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(`SET search_path = ${schemaOf(url) ?? "public"}; ${text}`)).at(-1).rows;
  } finally {
    await client.end();
  }
}

/** The URL of a store in the tests' database. In somebody's own database, its schema goes when the test ends. */
export function scratchSchema() {
  const url = new URL(inject("postgres"));
  url.searchParams.set("schema", `test_${newId()}`);
  if (process.env.HOLDPOINT_TEST_POSTGRES)
    onTestFinished(() => sql(url.href, `DROP SCHEMA IF EXISTS ${schemaOf(url)} CASCADE`));
  return url.href;
}

/** Shortens the store's waits for one test, so that it need not sit them out. */
export function impatient(changes) {
  const before = { ...TIMEOUTS };
  Object.assign(TIMEOUTS, changes);
  onTestFinished(() => void Object.assign(TIMEOUTS, before));
}
