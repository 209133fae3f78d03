import type { GrantRecord } from "./records.js";
import type { Transaction } from "./store.js";
import { where } from "./where.js";

export interface GrantFilter {
  id?: string;
  owner?: string;
  /** The name of the thread in which it was made. */
  thread?: string;
  lookup?: string;
}

export function insertGrant(tx: Transaction, grant: GrantRecord): Promise<void> {
  return tx.run(
    "INSERT INTO grants (id, thread_id, owner, thread, lookup, expires_at, data) VALUES (?, ?, ?, ?, ?, ?, ?)",
    grant.id,
    grant.threadId,
    grant.owner,
    grant.thread,
    grant.lookup,
    grant.expiresAt ?? null,
    JSON.stringify(grant),
  );
}

/** Those that have not expired, oldest first. */
export async function findGrants(tx: Transaction, filter: GrantFilter): Promise<GrantRecord[]> {
  const { sql, values } = where({
    "id = ?": filter.id,
    "owner = ?": filter.owner,
    "thread = ?": filter.thread,
    "lookup = ?": filter.lookup,
    "(expires_at IS NULL OR expires_at > ?)": tx.now,
  });
  const rows = await tx.all<{ data: string }>(`SELECT data FROM grants ${sql} ORDER BY seq`, ...values);
  return rows.map((row) => JSON.parse(row.data) as GrantRecord);
}

/** False if another transaction deleted it first. */
export async function holdGrant(tx: Transaction, id: string): Promise<boolean> {
  return (await tx.hold("SELECT id FROM grants WHERE id = ?", id)).length > 0;
}

/** False if another transaction deleted it first. */
export async function deleteGrant(tx: Transaction, id: string): Promise<boolean> {
  return (await tx.all("DELETE FROM grants WHERE id = ? RETURNING id", id)).length > 0;
}
