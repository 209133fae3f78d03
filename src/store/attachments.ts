// What a round carries but no transition reads, kept apart so that it is written once.
import type { Transaction } from "./store.js";

type Kind = "state" | "messages";

export function saveAttachment(tx: Transaction, round: string, kind: Kind, json: string): Promise<void> {
  return tx.run("INSERT INTO attachments (round_id, kind, data) VALUES (?, ?, ?)", round, kind, json);
}

export async function loadAttachment(tx: Transaction, round: string, kind: Kind): Promise<string | undefined> {
  const sql = "SELECT data FROM attachments WHERE round_id = ? AND kind = ?";
  return (await tx.all<{ data: string }>(sql, round, kind))[0]?.data;
}
