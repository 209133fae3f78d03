// The audit trail. A row is written once. On either database `seq` is the order of commits, so a cursor skips nothing.
import type { AuditEvent, NewEvent } from "../core/events.js";
import type { ThreadName } from "../core/ledger.js";
import { seenBy, type Viewer, whereSeen } from "./audiences.js";
import type { EventRow } from "./rows.js";
import { checkParameters } from "./sql.js";
import type { Session, Transaction } from "./store.js";

/** An event, with the name of the gate whose round it concerns. */
export interface StoredEvent {
  gate: string | null;
  event: AuditEvent;
}

/** The `gate` of a system event. No real name is blank, so no gate's listeners hear it. */
export const SYSTEM = "";

const COLUMNS = "seq, at, owner, thread, gate, round_id, data";

/** The `data` of an event's row. It leaves out the round's id, which has a column. */
export function eventData(event: NewEvent): string {
  return JSON.stringify("round" in event ? { ...event, round: undefined } : event);
}

export function eventOf({ seq, at, owner, thread, round_id, data }: EventRow): AuditEvent {
  const event = Object.assign({ cursor: String(seq), at: new Date(at).toISOString() }, JSON.parse(data));
  if (round_id !== null) event.round = round_id;
  return Object.assign(event, { owner, thread });
}

/** For an event that concerns no round. Those of a round are part of its `Change`. */
export function appendEvent(tx: Transaction, { owner, thread }: ThreadName, event: NewEvent): Promise<void> {
  checkParameters([owner, thread]);
  return tx.append({ at: tx.now, owner, thread, gate: null, round_id: null, data: eventData(event) });
}

/** For one of `SYSTEM_EVENT_TYPES`. */
export function appendSystemEvent(tx: Transaction, event: NewEvent): Promise<void> {
  return tx.append({ at: tx.now, owner: "", thread: "", gate: SYSTEM, round_id: null, data: eventData(event) });
}

/** Oldest first. */
export async function eventsAfter(session: Session, seq: number, most: number): Promise<EventRow[]> {
  // As a parameter, the limit would have SQLite plan the query anew each time.
  const sql = `SELECT ${COLUMNS} FROM events WHERE seq > ? ORDER BY seq LIMIT ${most}`;
  return (await session.select<EventRow>(sql, seq)).rows;
}

export async function eventsOfRound(session: Session, round: string): Promise<AuditEvent[]> {
  const sql = `SELECT ${COLUMNS} FROM events WHERE round_id = ? ORDER BY seq`;
  return (await session.select<EventRow>(sql, round)).rows.map(eventOf);
}

export async function latestCursor(session: Session): Promise<string> {
  const { rows } = await session.select<{ seq: number | null }>("SELECT max(seq) AS seq FROM events");
  return String(rows[0]?.seq ?? 0);
}

interface Filter {
  after: number;
  before: number;
  newestFirst: boolean;
  limit: number;
  owner?: string;
  thread?: string;
  round?: string;
  gate?: string;
  since?: number;
  until?: number;
  system?: boolean;
}

/** The events of each round in which the viewer sees any call, and those of the threads that they see. */
export async function eventsOfSeenRounds(tx: Transaction, viewer: Viewer, filter: Filter): Promise<AuditEvent[]> {
  const { sql, values } = whereSeen(seenBy(viewer, "events.round_id", "owner"), {
    "seq > ?": filter.after,
    "seq < ?": filter.before,
    "at >= ?": filter.since,
    "at < ?": filter.until,
    "(gate <> '' OR gate IS NULL)": filter.system ? undefined : true,
    "owner = ?": filter.owner,
    "thread = ?": filter.thread,
    "round_id = ?": filter.round,
    "(gate = ? OR gate IS NULL)": filter.gate,
  });
  const rows = await tx.all<EventRow>(
    `SELECT ${COLUMNS} FROM events ${sql} ORDER BY seq ${filter.newestFirst ? "DESC" : "ASC"} LIMIT ?`,
    ...values,
    filter.limit,
  );
  return rows.map(eventOf);
}
