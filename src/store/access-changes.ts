// The record of who changed accounts and keys. It is never pruned.
import type { JsonObject } from "../core/json.js";
import type { Transaction } from "./store.js";

export const ACCESS_ACTIONS = [
  "user.added",
  "user.changed",
  "user.removed",
  "user.link_made",
  "user.password_set",
  "newcomer.dismissed",
  "key.created",
  "key.revoked",
] as const;

export interface AccessChangeRecord {
  at: number;
  by: string;
  action: (typeof ACCESS_ACTIONS)[number];
  /** Of the account or the key. */
  name: string;
  /** The fields that changed, as they were and as they became. */
  from?: JsonObject;
  to?: JsonObject;
}

/** Changes of access take turns, since their rules span rows. Nothing else locks this one. */
export async function lockAccess(tx: Transaction): Promise<void> {
  await tx.lock("SELECT name FROM settings WHERE name = 'key'");
}

export function insertAccessChange(tx: Transaction, operation: string, change: AccessChangeRecord): Promise<void> {
  return tx.run("INSERT INTO access_changes (operation, data) VALUES (?, ?)", operation, JSON.stringify(change));
}

export async function hasAccessChange(tx: Transaction, operation: string): Promise<boolean> {
  return (await tx.all("SELECT seq FROM access_changes WHERE operation = ?", operation)).length > 0;
}

/** Newest first. */
export async function lastAccessChanges(tx: Transaction, count: number): Promise<AccessChangeRecord[]> {
  const rows = await tx.all<{ data: string }>("SELECT data FROM access_changes ORDER BY seq DESC LIMIT ?", count);
  return rows.map(({ data }) => JSON.parse(data) as AccessChangeRecord);
}
