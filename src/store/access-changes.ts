// The record of who changed accounts and keys. It is never pruned.
import type { AccessChange } from "../core/access.js";
import type { Transaction } from "./store.js";

export type AccessChangeRecord = Omit<AccessChange, "at"> & { at: number };

/** Serialises changes of access, since their rules span rows. The row that it locks serves only as a mutex. */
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
