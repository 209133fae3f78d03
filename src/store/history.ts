import { roundIdIn } from "../core/ids.js";
import type { CallStatus } from "../core/states.js";
import { seenBy, type Viewer, whereSeen } from "./audiences.js";
import type { Transaction } from "./store.js";

// CROSS JOIN makes SQLite walk the rounds in order and stop at the page's end, where it might sort every call.
const CALLS = "rounds CROSS JOIN calls CROSS JOIN threads";
const JOINED = "calls.round_id = rounds.id AND threads.id = rounds.thread_id";

export interface Backlog {
  openRequests: number;
  /** Since the round of the oldest open request was submitted. */
  oldestMs: number;
  unknownCalls: number;
}

/** Newest first. `words` must be folded as the stored text is. */
export async function findCalls(
  tx: Transaction,
  viewer: Viewer,
  filter: { words: string[]; status?: CallStatus; after?: string; limit: number },
): Promise<{ id: string; round_id: string }[]> {
  const sqlOfPlace =
    "SELECT seq, position FROM calls JOIN rounds ON rounds.id = round_id WHERE round_id = ? AND calls.id = ?";
  type Place = { seq: number; position: number };
  const [place] = filter.after ? await tx.all<Place>(sqlOfPlace, roundIdIn(filter.after), filter.after) : [];
  if (filter.after && !place) return [];
  const seen = whereSeen(seenBy(viewer, "calls.id", "threads.owner"), { [JOINED]: true, "status = ?": filter.status });
  const conditions = [seen.sql, ...filter.words.map(() => "search LIKE ? ESCAPE '!'")];
  const values = [...seen.values, ...filter.words.map((word) => `%${word.replace(/[!%_]/g, "!$&")}%`)];
  if (place) {
    conditions.push("seq <= ? AND (seq < ? OR position < ?)");
    values.push(place.seq, place.seq, place.position);
  }
  return tx.all(
    `SELECT calls.id, round_id FROM ${CALLS} ${conditions.join(" AND ")} ORDER BY seq DESC, position DESC LIMIT ?`,
    ...values,
    filter.limit,
  );
}

export async function countBacklog(tx: Transaction, viewer: Viewer): Promise<Backlog> {
  const open = whereSeen(seenBy(viewer, "requests.id", "owner"), { "status IN ('reviewing', 'waiting')": true });
  const [requests] = await tx.all<{ total: number; oldest: number | null }>(
    `SELECT count(*) AS total, min(created_at) AS oldest FROM requests JOIN rounds ON rounds.id = round_id ${open.sql}`,
    ...open.values,
  );
  const unknown = whereSeen(seenBy(viewer, "calls.id", "owner"), { "status = 'unknown'": true });
  const [calls] = await tx.all<{ total: number }>(
    `SELECT count(*) AS total FROM calls JOIN rounds ON rounds.id = round_id JOIN threads ON threads.id = thread_id
     ${unknown.sql}`,
    ...unknown.values,
  );
  const oldestMs = tx.now - (requests?.oldest ?? tx.now);
  return { openRequests: requests?.total ?? 0, oldestMs, unknownCalls: calls?.total ?? 0 };
}
