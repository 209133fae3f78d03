// People whom a provider vouches for, and who have no account until an admin says who they are.
import type { ProvidedIdentity } from "./accounts.js";
import type { Transaction } from "./store.js";

export interface NewcomerRecord extends ProvidedIdentity {
  /** The provider stands behind `label`. Without this, they may have chosen it themselves. */
  verified: boolean;
  seenAt: number;
}

export function saveNewcomer(tx: Transaction, newcomer: NewcomerRecord): Promise<void> {
  const sql = `INSERT INTO newcomers (identity, data) VALUES (?, ?)
    ON CONFLICT (identity) DO UPDATE SET data = excluded.data`;
  return tx.run(sql, newcomer.id, JSON.stringify(newcomer));
}

/** Newest first. */
export async function allNewcomers(tx: Transaction): Promise<NewcomerRecord[]> {
  const rows = await tx.all<{ data: string }>("SELECT data FROM newcomers");
  return rows.map(({ data }) => JSON.parse(data) as NewcomerRecord).sort((a, b) => b.seenAt - a.seenAt);
}

export function deleteNewcomer(tx: Transaction, id: string): Promise<void> {
  return tx.run("DELETE FROM newcomers WHERE identity = ?", id);
}
