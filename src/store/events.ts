import type { AuditEvent, EventQuery, NewEvent } from "../core/events.js";
import type { ThreadName } from "../core/ledger.js";
import type { Transaction } from "./store.js";
import { limitOrAll, where } from "./where.js";

export interface EventFilter extends Omit<EventQuery, "waitMs" | "signal"> {
  gate?: string;
}

/** An event, with the name of the gate whose round it concerns. */
export interface StoredEvent {
  gate: string | null;
  event: AuditEvent;
}

interface EventRow extends ThreadName {
  seq: number;
  at: number;
  gate: string | null;
  data: string;
}

export async function appendEvents(
  tx: Transaction,
  source: ThreadName & { gate?: string },
  events: NewEvent[],
): Promise<void> {
  for (const event of events) {
    await tx.run(
      "INSERT INTO events (at, owner, thread, gate, round_id, data) VALUES (?, ?, ?, ?, ?, ?)",
      tx.now,
      source.owner,
      source.thread,
      source.gate ?? null,
      "round" in event ? event.round : null,
      JSON.stringify(event),
    );
  }
}

/** Oldest first. On either database `seq` is the order of commits, so a cursor skips nothing. */
export async function findEvents(tx: Transaction, filter: EventFilter): Promise<StoredEvent[]> {
  const { sql, values } = where({
    "seq > ?": filter.after === undefined ? undefined : Number(filter.after),
    "owner = ?": filter.owner,
    "thread = ?": filter.thread,
    "round_id = ?": filter.round,
    "gate = ?": filter.gate,
  });
  const fromNewest = filter.last !== undefined;
  const rows = await tx.all<EventRow>(
    `SELECT seq, at, owner, thread, gate, data FROM events ${sql} ORDER BY seq ${fromNewest ? "DESC" : "ASC"} LIMIT ?`,
    ...values,
    limitOrAll(filter.last ?? filter.limit),
  );
  if (fromNewest) rows.reverse();
  return rows.map(({ seq, at, owner, thread, gate, data }) => ({
    gate,
    event: { cursor: String(seq), at: new Date(at).toISOString(), ...JSON.parse(data), owner, thread } as AuditEvent,
  }));
}

export async function latestCursor(tx: Transaction): Promise<string> {
  const [row] = await tx.all<{ seq: number | null }>("SELECT max(seq) AS seq FROM events");
  return String(row?.seq ?? 0);
}
