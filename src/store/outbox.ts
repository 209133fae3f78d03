// Adding to the outbox. Notices are queued by the commit that makes their events, in whichever process that is.
import type { NewEvent } from "../core/events.js";
import { newId } from "../core/ids.js";
import type { ThreadName } from "../core/ledger.js";
import { isNoticeEvent, type NoticeEvent } from "../core/notice.js";
import type { Change } from "./change.js";

/** How long a notice is tried, and how long a destination outlives the last server that had it. */
export const KEPT_MS = 7 * 86_400_000;

/** What an outbox row holds: no more than the audit trail does. */
export interface QueuedEvent extends ThreadName {
  id: string;
  gate: string;
  event: NoticeEvent;
}

export function noticesOf({ owner, thread }: ThreadName, gate: string, events: NewEvent[]): Change["notices"] {
  return events.filter(isNoticeEvent).map((event) => ({
    type: event.type,
    data: JSON.stringify({ id: newId(), owner, thread, gate, event } satisfies QueuedEvent),
  }));
}
