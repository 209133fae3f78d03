import { roundIdIn } from "../core/ids.js";
import type { RequestQuery } from "../core/inbox.js";
import { seenBy, type Viewer, whereSeen } from "./audiences.js";
import { handleOf, releasedAs } from "./rounds.js";
import type { SqlValue, Transaction } from "./store.js";
import { limitOrAll, where } from "./where.js";

async function ids(tx: Transaction, sql: string, ...parameters: SqlValue[]): Promise<string[]> {
  return (await tx.all<{ id: string }>(sql, ...parameters)).map((row) => row.id);
}

/** The round that a submission repeats. */
export async function roundSubmittedAs(
  tx: Transaction,
  threadId: string,
  submission: Parameters<typeof handleOf>[0],
): Promise<string | undefined> {
  return (await ids(tx, "SELECT id FROM rounds WHERE thread_id = ? AND handle = ?", threadId, handleOf(submission)))[0];
}

export async function roundOfRequest(tx: Transaction, request: string): Promise<string | undefined> {
  return (await ids(tx, "SELECT round_id AS id FROM requests WHERE id = ?", request))[0];
}

export async function roundOfCall(tx: Transaction, call: string): Promise<string | undefined> {
  return (await ids(tx, "SELECT round_id AS id FROM calls WHERE round_id = ? AND id = ?", roundIdIn(call), call))[0];
}

/** Oldest first. */
export function undeliveredRounds(
  tx: Transaction,
  filter: { threadId?: string; identity?: string; gate?: string; owner?: string },
): Promise<string[]> {
  const { sql, values } = where({
    "delivered = 0": true,
    "thread_id = ?": filter.threadId,
    "identity = ?": filter.identity,
    "gate = ?": filter.gate,
    "(SELECT owner FROM threads WHERE threads.id = thread_id) = ?": filter.owner,
  });
  // Sorting on a sum keeps SQLite from walking the whole table for the sake of its order.
  return ids(tx, `SELECT id FROM rounds ${sql} ORDER BY seq + 0`, ...values);
}

export function overdueRounds(tx: Transaction): Promise<string[]> {
  return ids(tx, "SELECT id FROM rounds WHERE due_at <= ? ORDER BY due_at", tx.now);
}

export function roundsWithUnknownCalls(tx: Transaction): Promise<string[]> {
  return ids(
    tx,
    "SELECT id FROM rounds WHERE id IN (SELECT round_id FROM calls WHERE status = 'unknown') ORDER BY seq",
  );
}

/** Newest first. */
export function roundsAwaitingReport(tx: Transaction, threadId: string, callId: string): Promise<string[]> {
  const released = "SELECT round_id FROM calls WHERE released_as = ?";
  return ids(tx, `SELECT id FROM rounds WHERE id IN (${released}) ORDER BY seq DESC`, releasedAs(threadId, callId));
}

export function findRequests(
  tx: Transaction,
  viewer: Viewer,
  query: RequestQuery,
): Promise<{ id: string; round_id: string }[]> {
  const { status = "open", idPrefix } = query;
  const oldestFirst = status === "open";
  const { sql, values } = whereSeen(seenBy(viewer, "requests.id", "owner"), {
    "status IN ('reviewing', 'waiting')": status === "open" || undefined,
    "status = ?": status === "open" || status === "all" ? undefined : status,
    "owner = ?": query.owner,
    "thread = ?": query.thread,
    // Ids are hex, so "g" sorts after every continuation.
    "id >= ?": idPrefix,
    "id < ?": idPrefix === undefined ? undefined : `${idPrefix}g`,
    [`seq ${oldestFirst ? ">" : "<"} (SELECT seq FROM requests WHERE id = ?)`]: query.after,
  });
  return tx.all(
    `SELECT id, round_id FROM requests ${sql} ORDER BY seq ${oldestFirst ? "ASC" : "DESC"} LIMIT ?`,
    ...values,
    limitOrAll(query.limit),
  );
}

/** Undefined if there is no such round. */
export async function ownerOfRound(tx: Transaction, id: string): Promise<string | undefined> {
  const sql = "SELECT owner AS id FROM threads WHERE id = (SELECT thread_id FROM rounds WHERE id = ?)";
  return (await ids(tx, sql, id))[0];
}
