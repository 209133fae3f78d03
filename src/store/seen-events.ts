import type { AuditEvent } from "../core/events.js";
import { seenBy, type Viewer, whereSeen } from "./audiences.js";
import { EVENT_COLUMNS, eventOf } from "./events.js";
import type { EventRow, Transaction } from "./store.js";

interface Filter {
  after: number;
  before: number;
  newestFirst: boolean;
  limit: number;
  owner?: string;
  thread?: string;
  round?: string;
  gate?: string;
}

/** The events of each round in which the viewer sees any call, and those of the threads that they see. */
export async function eventsOfSeenRounds(tx: Transaction, viewer: Viewer, filter: Filter): Promise<AuditEvent[]> {
  const { sql, values } = whereSeen(seenBy(viewer, "events.round_id", "owner"), {
    "seq > ?": filter.after,
    "seq < ?": filter.before,
    "owner = ?": filter.owner,
    "thread = ?": filter.thread,
    "round_id = ?": filter.round,
    "(gate = ? OR gate IS NULL)": filter.gate,
  });
  const rows = await tx.all<EventRow>(
    `SELECT ${EVENT_COLUMNS} FROM events ${sql} ORDER BY seq ${filter.newestFirst ? "DESC" : "ASC"} LIMIT ?`,
    ...values,
    filter.limit,
  );
  return rows.map(eventOf);
}
