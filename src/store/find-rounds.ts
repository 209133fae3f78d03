import type { RequestQuery } from "../core/inbox.js";
import { seenBy, type Viewer, whereSeen } from "./audiences.js";
import type { SqlValue, Transaction } from "./store.js";
import { limitOrAll, where } from "./where.js";

async function ids(tx: Transaction, sql: string, ...parameters: SqlValue[]): Promise<string[]> {
  return (await tx.all<{ id: string }>(sql, ...parameters)).map((row) => row.id);
}

export async function roundByKey(tx: Transaction, threadId: string, key: string): Promise<string | undefined> {
  return (await ids(tx, "SELECT id FROM rounds WHERE thread_id = ? AND round_key = ?", threadId, key))[0];
}

export async function roundByOperation(tx: Transaction, threadId: string, id: string): Promise<string | undefined> {
  return (await ids(tx, "SELECT id FROM rounds WHERE thread_id = ? AND operation = ?", threadId, id))[0];
}

export async function roundOfRequest(tx: Transaction, request: string): Promise<string | undefined> {
  return (await ids(tx, "SELECT round_id AS id FROM requests WHERE id = ?", request))[0];
}

export async function roundOfCall(tx: Transaction, call: string): Promise<string | undefined> {
  return (await ids(tx, "SELECT round_id AS id FROM calls WHERE id = ?", call))[0];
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
  return ids(tx, `SELECT id FROM rounds ${sql} ORDER BY seq`, ...values);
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
export function roundsWithReleasedCalls(tx: Transaction, threadId: string): Promise<string[]> {
  const released = "EXISTS (SELECT 1 FROM calls WHERE round_id = rounds.id AND status = 'released')";
  return ids(tx, `SELECT id FROM rounds WHERE thread_id = ? AND ${released} ORDER BY seq DESC`, threadId);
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

/** The round that has this id, or that holds the call with this id, if the viewer sees it. */
export async function roundSeen(
  tx: Transaction,
  viewer: Viewer,
  of: "round" | "call",
  id: string,
): Promise<string | undefined> {
  const { sql, values } = whereSeen(seenBy(viewer, "rounds.id", "threads.owner"), {
    [of === "round" ? "rounds.id = ?" : "rounds.id = (SELECT round_id FROM calls WHERE id = ?)"]: id,
  });
  return (await ids(tx, `SELECT rounds.id FROM rounds JOIN threads ON threads.id = thread_id ${sql}`, ...values))[0];
}
