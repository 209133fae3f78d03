// The notices of one round to one destination form a queue (a "line"), and only the first in a line is ever sent.
import type { JsonObject } from "../core/json.js";
import { eventData } from "./events.js";
import type { QueuedEvent } from "./outbox.js";
import { containing } from "./sql.js";
import type { Transaction } from "./store.js";

export interface NoticeRecord extends QueuedEvent {
  seq: number;
  destination: string;
  round: string;
  queuedAt: number;
  /** When it may next be tried. While it is being sent, the end of its lease. */
  dueAt: number;
  attempts: number;
}

export interface LeasedNotice extends NoticeRecord {
  lease: string;
}

interface OutboxCount {
  destination: string;
  waiting: number;
  retrying: number;
  oldestAt: number;
}

/** The first of each line, soonest due first. */
export async function firstInLine(tx: Transaction, destination: string, limit: number): Promise<NoticeRecord[]> {
  const rows = await tx.all<Omit<NoticeRecord, keyof QueuedEvent> & { data: string }>(
    `SELECT seq, destination, round_id AS round, queued_at AS "queuedAt", due_at AS "dueAt", attempts, data
     FROM outbox WHERE destination = ? AND seq = (
       SELECT min(seq) FROM outbox AS line WHERE line.destination = outbox.destination AND line.round_id = outbox.round_id
     ) ORDER BY due_at, seq LIMIT ?`,
    destination,
    limit,
  );
  return rows.map(({ data, ...row }) => ({ ...row, ...(JSON.parse(data) as QueuedEvent) }));
}

/** When the last lease on the destination's notices ends, or 0. */
export async function leasedUntil(tx: Transaction, destination: string): Promise<number> {
  const sql = "SELECT due_at FROM outbox WHERE destination = ? AND lease IS NOT NULL ORDER BY due_at DESC LIMIT 1";
  return (await tx.all<{ due_at: number }>(sql, destination))[0]?.due_at ?? 0;
}

export function leaseNotice(tx: Transaction, { seq, lease }: LeasedNotice, until: number): Promise<void> {
  return tx.run("UPDATE outbox SET lease = ?, due_at = ? WHERE seq = ?", lease, until, seq);
}

/** False once it has been settled, or another server has taken it over. */
export async function holdsLease(tx: Transaction, { seq, lease }: LeasedNotice): Promise<boolean> {
  return (await tx.all("SELECT seq FROM outbox WHERE seq = ? AND lease = ?", seq, lease)).length > 0;
}

/** The whole line moves together, so that a query for due notices does not scan those that must wait. */
function moveLine(tx: Transaction, { destination, round }: NoticeRecord, dueAt: number): Promise<void> {
  return tx.run("UPDATE outbox SET due_at = ? WHERE destination = ? AND round_id = ?", dueAt, destination, round);
}

export async function putBack(tx: Transaction, notice: NoticeRecord): Promise<void> {
  await tx.run("UPDATE outbox SET lease = NULL, attempts = ? WHERE seq = ?", notice.attempts, notice.seq);
  await moveLine(tx, notice, notice.dueAt);
}

export async function removeNotice(tx: Transaction, notice: NoticeRecord): Promise<void> {
  await tx.run("DELETE FROM outbox WHERE seq = ?", notice.seq);
  await moveLine(tx, notice, notice.queuedAt);
}

/** Ends the back-off of all the destination's notices. */
export function hastenNotices(tx: Transaction, destination: string): Promise<void> {
  const sql = "UPDATE outbox SET due_at = queued_at WHERE destination = ? AND due_at > ? AND lease IS NULL";
  return tx.run(sql, destination, tx.now);
}

/** Erases a page of the destination's notices from before `time` that nobody is sending. Gives their number. */
export async function eraseNotices(tx: Transaction, destination: string, time: number, limit: number): Promise<number> {
  const page =
    "SELECT seq FROM outbox WHERE destination = ? AND queued_at < ? AND (lease IS NULL OR due_at < ?) LIMIT ?";
  const sql = `DELETE FROM outbox WHERE seq IN (${page}) RETURNING seq`;
  return (await tx.all(sql, destination, time, tx.now, limit)).length;
}

/** Erases an owner's notices. A `request.cancelled` notice stays, without their name, so that its card closes. */
export async function eraseNoticesOf(tx: Transaction, owner: string): Promise<void> {
  const sql = "SELECT seq, data FROM outbox WHERE data LIKE ? ESCAPE '!'";
  for (const row of await tx.all<{ seq: number; data: string }>(sql, containing(`"owner":${JSON.stringify(owner)}`))) {
    const queued = JSON.parse(row.data) as QueuedEvent;
    if (queued.owner !== owner) continue;
    const nameless = JSON.stringify({ ...queued, owner: "", thread: "" });
    if (queued.event.type === "request.cancelled")
      await tx.run("UPDATE outbox SET data = ? WHERE seq = ?", nameless, row.seq);
    else await tx.run("DELETE FROM outbox WHERE seq = ?", row.seq);
  }
}

export function countOutbox(tx: Transaction): Promise<OutboxCount[]> {
  return tx.all(
    `SELECT destination, count(*) AS waiting, count(nullif(attempts, 0)) AS retrying, min(queued_at) AS "oldestAt"
     FROM outbox GROUP BY destination`,
  );
}

/** An event is numbered only as it commits, so its cursor is looked up. "0" once the audit trail has lost it. */
export async function cursorOf(tx: Transaction, { round, queuedAt, event }: NoticeRecord): Promise<string> {
  const sql = "SELECT seq FROM events WHERE round_id = ? AND at = ? AND data IN (?, ?)";
  // Format 1 stored the whole event.
  const [row] = await tx.all<{ seq: number }>(sql, round, queuedAt, eventData(event), JSON.stringify(event));
  return String(row?.seq ?? 0);
}

export async function loadMemo(tx: Transaction, destination: string, request: string): Promise<JsonObject | undefined> {
  const sql = "SELECT data FROM outbox_memos WHERE destination = ? AND request_id = ?";
  const [row] = await tx.all<{ data: string }>(sql, destination, request);
  return row && JSON.parse(row.data);
}

export function saveMemo(tx: Transaction, notice: NoticeRecord, request: string, memo: JsonObject): Promise<void> {
  return tx.run(
    `INSERT INTO outbox_memos (destination, request_id, round_id, data) VALUES (?, ?, ?, ?)
     ON CONFLICT (destination, request_id) DO UPDATE SET data = excluded.data`,
    notice.destination,
    request,
    notice.round,
    JSON.stringify(memo),
  );
}

/** A memo outlives its round for as long as a notice may need it, such as the one that says it was deleted. */
export function eraseSpentMemos(tx: Transaction, destination: string): Promise<void> {
  return tx.run(
    `DELETE FROM outbox_memos WHERE destination = ?
     AND NOT EXISTS (SELECT 1 FROM rounds WHERE id = outbox_memos.round_id)
     AND NOT EXISTS (SELECT 1 FROM outbox WHERE destination = outbox_memos.destination AND round_id = outbox_memos.round_id)`,
    destination,
  );
}
