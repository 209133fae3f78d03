import type { AuditEvent, NewEvent } from "../core/events.js";
import type { ThreadName } from "../core/ledger.js";
import type { EventRow, SqlValue, Transaction } from "./store.js";

/** An event, with the name of the gate whose round it concerns. */
export interface StoredEvent {
  gate: string | null;
  event: AuditEvent;
}

/** Bounds the number of different statements, each of which is prepared once. */
const ROWS_AT_ONCE = 8;
const INSERTS = Array.from({ length: ROWS_AT_ONCE + 1 }, (_, rows) => {
  const values = Array.from({ length: rows }, () => "(?, ?, ?, ?, ?, ?)");
  return `INSERT INTO events (at, owner, thread, gate, round_id, data) VALUES ${values.join(", ")}`;
});

export async function appendEvents(
  tx: Transaction,
  { owner, thread, gate }: ThreadName & { gate?: string },
  events: NewEvent[],
): Promise<void> {
  for (let start = 0; start < events.length; start += ROWS_AT_ONCE) {
    const values: SqlValue[] = [];
    const rows = events.slice(start, start + ROWS_AT_ONCE).map((event): EventRow => {
      const [round_id, data] = ["round" in event ? event.round : null, JSON.stringify(event)];
      values.push(tx.now, owner, thread, gate ?? null, round_id, data);
      return { seq: 0, at: tx.now, owner, thread, gate: gate ?? null, round_id, data };
    });
    await tx.run(INSERTS[rows.length] as string, ...values);
    tx.alone?.inserted(rows);
  }
}

export const EVENT_COLUMNS = "seq, at, owner, thread, gate, round_id, data";

export function eventOf({ seq, at, owner, thread, data }: EventRow): AuditEvent {
  return Object.assign({ cursor: String(seq), at: new Date(at).toISOString() }, JSON.parse(data), { owner, thread });
}

/** Oldest first. On either database `seq` is the order of commits, so a cursor skips nothing. */
export function eventsAfter(tx: Transaction, seq: number, most: number): Promise<EventRow[]> {
  // As a parameter, the limit would have SQLite plan the query anew each time.
  return tx.all(`SELECT ${EVENT_COLUMNS} FROM events WHERE seq > ? ORDER BY seq LIMIT ${most}`, seq);
}

export async function eventsOfRound(tx: Transaction, round: string): Promise<AuditEvent[]> {
  const sql = `SELECT ${EVENT_COLUMNS} FROM events WHERE round_id = ? ORDER BY seq`;
  return (await tx.all<EventRow>(sql, round)).map(eventOf);
}

export async function latestCursor(tx: Transaction): Promise<string> {
  const [row] = await tx.all<{ seq: number | null }>("SELECT max(seq) AS seq FROM events");
  return String(row?.seq ?? 0);
}
