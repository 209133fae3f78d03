// The outbox's way in. Every process that makes events comes through here, with or without settings of its own.
import type { NewEvent } from "../core/events.js";
import { newId } from "../core/ids.js";
import type { ThreadName } from "../core/ledger.js";
import { isNoticeEvent, type NoticeEvent } from "../core/notice.js";
import type { RoundRecord } from "./records.js";
import type { Transaction } from "./store.js";

/** How long a notice is tried, and how long a destination outlives the last server that had it. */
export const KEPT_MS = 7 * 86_400_000;

/** What an outbox row holds: no more than the audit trail does. */
export interface QueuedEvent extends ThreadName {
  id: string;
  gate: string;
  event: NoticeEvent;
}

/** With no destination, it costs one look at an empty table. It locks nothing, so no sender can keep it waiting. */
export async function queueNotices(
  tx: Transaction,
  { run: { owner, thread }, gate }: RoundRecord,
  events: readonly NewEvent[],
): Promise<void> {
  const notable = events.filter(isNoticeEvent);
  if (notable.length === 0) return;
  const sql = "SELECT name, events FROM destinations WHERE seen_at > ?";
  const destinations = await tx.all<{ name: string; events: string }>(sql, tx.now - KEPT_MS);
  for (const event of destinations.length > 0 ? notable : []) {
    const data = JSON.stringify({ id: newId(), owner, thread, gate, event } satisfies QueuedEvent);
    for (const { name } of destinations.filter((each) => each.events.includes(`"${event.type}"`))) {
      await tx.run(
        "INSERT INTO outbox (destination, round_id, queued_at, due_at, attempts, data) VALUES (?, ?, ?, ?, 0, ?)",
        name,
        event.round,
        tx.now,
        tx.now,
        data,
      );
    }
  }
}
