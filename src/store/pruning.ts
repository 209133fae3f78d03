import type { NewEvent } from "../core/events.js";
import { eventsOfRound } from "./events.js";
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

function subjectsOf(event: NewEvent): string[] {
  const { round, request, call } = event as { round?: string; request?: string; call?: string };
  return [round, request, call].filter((id) => id !== undefined);
}

/** Who sees a round, a request or a call is kept for the sake of its events, and goes with the last that names it. */
async function eraseAudiences(tx: Transaction, erased: { round_id: string | null; data: string }[]): Promise<void> {
  const byRound = new Map<string, NewEvent[]>();
  for (const { round_id, data } of erased)
    if (round_id) byRound.set(round_id, [...(byRound.get(round_id) ?? []), JSON.parse(data)]);
  for (const [round, events] of byRound) {
    // A round has one wherever any of its requests or calls has.
    if ((await tx.all("SELECT member FROM audiences WHERE subject = ?", round)).length === 0) continue;
    const left = await eventsOfRound(tx, round);
    const stillNamed = new Set(left.flatMap(subjectsOf));
    for (const subject of new Set(events.flatMap(subjectsOf)))
      if (!stillNamed.has(subject)) await tx.run("DELETE FROM audiences WHERE subject = ?", subject);
  }
}

/** Erases a page of the events from before `time` that belong to no stored round. Gives their cursors. */
export async function eraseEvents(
  tx: Transaction,
  { time, seq, limit }: { time: number; seq: number; limit: number },
): Promise<number[]> {
  const orphaned = "NOT EXISTS (SELECT 1 FROM rounds WHERE rounds.id = events.round_id)";
  const page = `SELECT seq FROM events WHERE seq > ? AND at < ? AND ${orphaned} ORDER BY seq LIMIT ?`;
  const sql = `DELETE FROM events WHERE seq IN (${page}) RETURNING seq, round_id, data`;
  const rows = await tx.all<{ seq: number; round_id: string | null; data: string }>(sql, seq, time, limit);
  await eraseAudiences(tx, rows);
  return rows.map((row) => row.seq);
}
