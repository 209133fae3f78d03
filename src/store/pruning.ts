import type { RoundRecord } from "./records.js";
import type { Transaction } from "./store.js";

// Every change to a round has its event, so the newest event says when the round last changed.
const QUIET = "created_at < ? AND NOT EXISTS (SELECT 1 FROM events WHERE round_id = rounds.id AND at >= ?)";

/** A page of the rounds that have not changed since `time`, from after `seq`. */
export function quietRounds(
  tx: Transaction,
  { time, seq, limit }: { time: number; seq: number; limit: number },
): Promise<{ id: string; seq: number }[]> {
  return tx.all(`SELECT id, seq FROM rounds WHERE seq > ? AND ${QUIET} ORDER BY seq LIMIT ?`, seq, time, time, limit);
}

export async function isQuiet(tx: Transaction, round: string, time: number): Promise<boolean> {
  return (await tx.all(`SELECT id FROM rounds WHERE id = ? AND ${QUIET}`, round, time, time)).length > 0;
}

/** Takes its calls, requests and attachments with it. Its key stays taken. */
export async function eraseRound(tx: Transaction, { id, threadId, key }: RoundRecord): Promise<void> {
  if (key !== undefined) await tx.run("INSERT INTO pruned_keys (thread_id, round_key) VALUES (?, ?)", threadId, key);
  await tx.run("DELETE FROM rounds WHERE id = ?", id);
}

export async function wasPruned(tx: Transaction, threadId: string, key: string): Promise<boolean> {
  const sql = "SELECT round_key FROM pruned_keys WHERE thread_id = ? AND round_key = ?";
  return (await tx.all(sql, threadId, key)).length > 0;
}

/** Erases a page of the events from before `time` that belong to no stored round. Gives their cursors. */
export async function eraseEvents(
  tx: Transaction,
  { time, seq, limit }: { time: number; seq: number; limit: number },
): Promise<number[]> {
  const orphaned = "NOT EXISTS (SELECT 1 FROM rounds WHERE rounds.id = events.round_id)";
  const page = `SELECT seq FROM events WHERE seq > ? AND at < ? AND ${orphaned} ORDER BY seq LIMIT ?`;
  const rows = await tx.all<{ seq: number }>(
    `DELETE FROM events WHERE seq IN (${page}) RETURNING seq`,
    seq,
    time,
    limit,
  );
  return rows.map((row) => row.seq);
}
