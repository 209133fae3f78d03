// JSON that is written once and found by its hash: arguments, results, tool definitions, policies, chat messages.
import { hash } from "node:crypto";
import type { ContentRow } from "./rows.js";
import { inList, placeholders } from "./sql.js";
import type { Session, Transaction } from "./store.js";

/** The scope of what no round or thread owns. Any other scope is a round's or a thread's id, and goes with it. */
export const SHARED = "";

const HASHES_AT_ONCE = 64;

export function contentHash(json: string): string {
  return hash("sha256", json, "base64url");
}

/** By hash, from any of these scopes. What is missing is left out. */
export async function loadContents(session: Session, scopes: string[], hashes: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (let start = 0; start < hashes.length; start += HASHES_AT_ONCE) {
    const { sql, values } = inList(hashes.slice(start, start + HASHES_AT_ONCE));
    const query = `SELECT hash, data FROM contents WHERE scope IN (${placeholders(scopes)}) AND hash ${sql}`;
    const { rows } = await session.select<ContentRow>(query, ...scopes, ...values);
    for (const row of rows) found.set(row.hash, row.data);
  }
  return found;
}

export async function hashesIn(session: Session, scope: string): Promise<string[]> {
  const { rows } = await session.select<ContentRow>("SELECT hash FROM contents WHERE scope = ?", scope);
  return rows.map((row) => row.hash);
}

/** Waits for the commits that are starting to use it, and makes later ones wait. */
export async function lockContent(tx: Transaction, scope: string, hash: string): Promise<void> {
  await tx.lock("SELECT hash FROM contents WHERE scope = ? AND hash = ?", scope, hash);
}

export function deleteContent(tx: Transaction, scope: string, hash: string): Promise<void> {
  return tx.run("DELETE FROM contents WHERE scope = ? AND hash = ?", scope, hash);
}
