// Finding rounds. Each query gives whole rows, which are small, so that a listing is one statement and one snapshot.
import { digest } from "../core/fingerprint.js";
import type { RequestQuery } from "../core/inbox.js";
import type { ThreadName } from "../core/ledger.js";
import { seenBy, type Viewer, whereSeen } from "./audiences.js";
import type { RoundRow, SqlValue } from "./rows.js";
import { containing, limitOrAll, where } from "./sql.js";
import type { Session, Transaction } from "./store.js";

export interface RoundRows<Extra = unknown> {
  rows: (RoundRow & Extra)[];
  now: number;
}

export const ROUND_COLUMNS =
  "rounds.id, thread_id, gate, handle, identity, created_at, version, revision, delivered, due_at, rounds.data";
const OPEN = "status IN ('reviewing', 'waiting')";
const THREAD_NAMED = "(SELECT id FROM threads WHERE owner = ? AND name = ?)";

function rounds(session: Session, rest: string, ...values: SqlValue[]): Promise<RoundRows<{ seq: number }>> {
  return session.select(`SELECT ${ROUND_COLUMNS}, rounds.seq FROM rounds ${rest}`, ...values);
}

export function handleOf({ key, operation }: { key?: string; operation: string }): string {
  return key === undefined ? `operation ${operation}` : `key ${key}`;
}

/** What a host's report finds a released call by. */
export function releasedAs(threadId: string, callId: string): string {
  return digest([threadId, callId.toWellFormed()]);
}

export function roundWithId(session: Session, id: string): Promise<RoundRows> {
  return rounds(session, "WHERE id = ?", id);
}

export function roundOfRequest(session: Session, request: string): Promise<RoundRows> {
  return rounds(session, "WHERE id = (SELECT round_id FROM requests WHERE id = ?)", request);
}

/** Oldest first. `run` and `paused` only narrow the search: check each round. */
export function undeliveredRounds(
  session: Session,
  filter: { threadId?: string; identity?: string; run?: string; paused?: true },
): Promise<RoundRows> {
  const { sql, values } = where({
    "delivered = 0": true,
    "thread_id = ?": filter.threadId,
    "identity = ?": filter.identity,
    "data LIKE '%\"paused\":{%'": filter.paused,
    "data LIKE ? ESCAPE '!'": filter.run && containing(JSON.stringify(filter.run)),
  });
  // Sorting on a sum keeps SQLite from walking the whole table for the sake of its order.
  return rounds(session, `${sql} ORDER BY seq + 0`, ...values);
}

/** The undelivered rounds that have ids, oldest first. `after` is a `seq`. */
export function resumableRounds(
  session: Session,
  filter: { gate: string; owner?: string; after?: number; limit: number },
): Promise<RoundRows<{ seq: number }>> {
  const { sql, values } = where({
    "delivered = 0 AND identity IS NULL": true,
    "gate = ?": filter.gate,
    "(SELECT owner FROM threads WHERE threads.id = thread_id) = ?": filter.owner,
    "seq + 0 > ?": filter.after,
  });
  return rounds(session, `${sql} ORDER BY seq + 0 LIMIT ?`, ...values, filter.limit);
}

/** The newest `limit` of a thread's turns, and as many of the undelivered. Those come first, and then the newer. */
export function recentTurns(
  session: Session,
  { owner, thread, gate }: ThreadName & { gate: string },
  limit: number,
): Promise<RoundRows<{ seq: number }>> {
  const ofThread = `SELECT seq FROM rounds WHERE thread_id = ${THREAD_NAMED} AND gate = ?`;
  const values = [owner, thread, gate, limit];
  return rounds(
    session,
    `WHERE seq IN (
       SELECT seq FROM (${ofThread} AND is_turn = 1 ORDER BY seq DESC LIMIT ?) AS newest
       UNION SELECT seq FROM (${ofThread} AND delivered = 0 AND is_turn + 0 = 1 ORDER BY seq + 0 DESC LIMIT ?) AS undelivered
     ) ORDER BY delivered, seq DESC`,
    ...values,
    ...values,
  );
}

/** With the calls that came before this one and have this digest, as the model made them or as edited. Newest first. */
export function roundsOfSameCalls(
  session: Session,
  viewer: Viewer,
  same: { digest: string; round: string; position: number; limit: number },
): Promise<RoundRows<{ call_id: string }>> {
  const seen = seenBy(viewer, "calls.id", "threads.owner");
  return session.select(
    `SELECT ${ROUND_COLUMNS}, calls.id AS call_id FROM calls CROSS JOIN rounds CROSS JOIN threads
     WHERE (args_digest = ? OR edit_digest = ?) AND rounds.id = round_id AND threads.id = thread_id AND ${seen.sql}
       AND rounds.seq + 0 <= (SELECT seq FROM rounds WHERE id = ?) AND (round_id <> ? OR position < ?)
     ORDER BY rounds.seq + 0 DESC, position DESC LIMIT ?`,
    ...[same.digest, same.digest, ...seen.values, same.round, same.round, same.position, same.limit],
  );
}

/** Those whose deadline has passed, soonest first. */
export async function overdueRounds(session: Session): Promise<string[]> {
  const first = "SELECT due_at FROM rounds WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1";
  const { rows, now } = await session.select<{ due_at: number }>(first);
  if (!rows.some(({ due_at }) => due_at <= now)) return [];
  const overdue = await session.select<{ id: string }>("SELECT id FROM rounds WHERE due_at <= ? ORDER BY due_at", now);
  return overdue.rows.map(({ id }) => id);
}

export function roundsWithUnknownCalls(session: Session): Promise<RoundRows> {
  return rounds(session, "WHERE id IN (SELECT round_id FROM calls WHERE status = 'unknown') ORDER BY seq");
}

/** An owner's rounds that have a call which is running or unknown. */
export function roundsWithUnsettledCalls(
  session: Session,
  scope: { owner: string; thread?: string },
): Promise<RoundRows> {
  const threads = where({ "owner = ?": scope.owner, "name = ?": scope.thread });
  const unsettled = "EXISTS (SELECT 1 FROM calls WHERE round_id = rounds.id AND status IN ('running', 'unknown'))";
  return rounds(
    session,
    `WHERE thread_id IN (SELECT id FROM threads ${threads.sql}) AND ${unsettled}`,
    ...threads.values,
  );
}

/** Newest first. */
export async function roundsAwaitingReport(session: Session, name: ThreadName, callId: string): Promise<string[]> {
  const [thread] = (
    await session.select<{ id: string | null }>(`SELECT ${THREAD_NAMED} AS id`, name.owner, name.thread)
  ).rows;
  if (!thread?.id) return [];
  const sql = "SELECT id FROM rounds WHERE id IN (SELECT round_id FROM calls WHERE released_as = ?) ORDER BY seq DESC";
  return (await session.select<{ id: string }>(sql, releasedAs(thread.id, callId))).rows.map(({ id }) => id);
}

/** The rounds whose open request may have requirements, which all have an audience. Newest first. */
export function roundsUnderRequirements(session: Session, limit: number): Promise<RoundRows> {
  const routed = `${OPEN} AND EXISTS (SELECT 1 FROM audiences WHERE subject = requests.id)`;
  return rounds(
    session,
    `WHERE id IN (SELECT round_id FROM requests WHERE ${routed} ORDER BY seq DESC LIMIT ?)`,
    limit,
  );
}

/** One row for each request that matches. */
export function roundsOfRequests(
  session: Session,
  viewer: Viewer,
  query: RequestQuery,
): Promise<RoundRows<{ request: string }>> {
  const { status = "open", idPrefix } = query;
  const oldestFirst = status === "open";
  const { sql, values } = whereSeen(seenBy(viewer, "requests.id", "owner"), {
    "rounds.id = round_id": true,
    [OPEN]: status === "open" || undefined,
    "status = ?": status === "open" || status === "all" ? undefined : status,
    "owner = ?": query.owner,
    "thread = ?": query.thread,
    // Ids are hex, so "g" sorts after every continuation.
    "requests.id >= ?": idPrefix,
    "requests.id < ?": idPrefix === undefined ? undefined : `${idPrefix}g`,
    [`requests.seq ${oldestFirst ? ">" : "<"} (SELECT seq FROM requests WHERE id = ?)`]: query.after,
  });
  return session.select(
    `SELECT ${ROUND_COLUMNS}, requests.id AS request FROM requests CROSS JOIN rounds ${sql}
     ORDER BY requests.seq ${oldestFirst ? "ASC" : "DESC"} LIMIT ?`,
    ...values,
    limitOrAll(query.limit),
  );
}

/** A page of all rounds, or of those that had a request, newest first. `seq` is the place to go on before. */
export function pageOfPastRounds(
  session: Session,
  { before, asked, limit }: { before: number; asked?: boolean; limit: number },
): Promise<RoundRows<{ seq: number }>> {
  if (!asked) return rounds(session, "WHERE seq < ? ORDER BY seq DESC LIMIT ?", before, limit);
  return session.select(
    `SELECT ${ROUND_COLUMNS}, first.seq FROM requests AS first CROSS JOIN rounds
     WHERE rounds.id = first.round_id AND first.seq < ?
       AND NOT EXISTS (SELECT 1 FROM requests WHERE round_id = first.round_id AND seq < first.seq)
     ORDER BY first.seq DESC LIMIT ?`,
    before,
    limit,
  );
}

/** Oldest first. */
export function pageOfRoundsSince(
  session: Session,
  { after, since, limit }: { after: number; since: number; limit: number },
): Promise<RoundRows<{ seq: number }>> {
  return rounds(session, "WHERE seq > ? AND created_at >= ? ORDER BY seq LIMIT ?", after, since, limit);
}

/** A page of a thread's rounds, in the order of their handles. */
export function roundsOfThread(session: Session, threadId: string, after: string, limit: number): Promise<RoundRows> {
  return rounds(session, "WHERE thread_id = ? AND handle > ? ORDER BY handle LIMIT ?", threadId, after, limit);
}

export function roundsAfter(session: Session, id: string, limit: number): Promise<RoundRows> {
  return rounds(session, "WHERE id > ? ORDER BY id LIMIT ?", id, limit);
}

export function roundsChangedSince(session: Session, cursor: string): Promise<RoundRows> {
  return rounds(session, "WHERE id IN (SELECT round_id FROM events WHERE seq > ?)", Number(cursor));
}

export async function countOpenRequests(session: Session, agentKey: string): Promise<number> {
  const sql = `SELECT count(*) AS total FROM requests WHERE ${OPEN} AND agent_key = ?`;
  return (await session.select<{ total: number }>(sql, agentKey)).rows[0]?.total ?? 0;
}

export interface Backlog {
  openRequests: number;
  /** Since the round of the oldest open request was submitted. */
  oldestMs: number;
  unknownCalls: number;
}

/** How much of what the viewer sees is waiting for a person. */
export async function countBacklog(tx: Transaction, viewer: Viewer): Promise<Backlog> {
  const open = whereSeen(seenBy(viewer, "requests.id", "owner"), { [OPEN]: true });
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
