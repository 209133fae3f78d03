import type { Newcomer } from "../core/access.js";
import type { Transaction } from "./store.js";

export type NewcomerRecord = Omit<Newcomer, "seenAt"> & { seenAt: number };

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
