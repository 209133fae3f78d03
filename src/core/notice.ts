// What passes between the outbox, which knows when to send, and a destination, which knows how.
import type { AuditEvent, Checkpoint, EventType, NewEvent } from "./events.js";
import type { Inbox } from "./inbox.js";
import type { JsonObject } from "./json.js";
import type { ApprovalRequest } from "./request.js";

/** The events that can be sent. Those of a call are sent if it was in a request, or its outcome is unknown. */
export const NOTICE_TYPES = [
  "request.waiting",
  "request.reminded",
  "request.escalated",
  "request.voted",
  "request.decided",
  "request.aborted",
  "request.expired",
  "request.cancelled",
  "call.succeeded",
  "call.failed",
  "call.unknown",
  "call.released",
  "call.blocked",
  "call.expired",
  "call.cancelled",
] as const satisfies readonly EventType[];

export type NoticeType = (typeof NOTICE_TYPES)[number];

export type NoticeEvent = Extract<NewEvent, { type: NoticeType }>;

/** A call that nobody was asked about makes no notice, and so costs the outbox nothing. */
export function isNoticeEvent(event: NewEvent): event is NoticeEvent {
  const isHeld = "request" in event && event.request !== undefined;
  return event.type === "call.unknown" || (isHeld && NOTICE_TYPES.includes(event.type as NoticeType));
}

/** One event, on its way to one destination. */
export interface Notice {
  /** The same on every attempt. */
  id: string;
  event: AuditEvent;
  /** The name of the gate whose round it concerns. */
  gate?: string;
  /** The event's request as it is now, with secrets masked and no conversation. Absent once it has been erased. */
  request?: ApprovalRequest;
  /** The address of its card, where the server knows its own. */
  link?: string;
  /** What this destination last kept about this request, such as the message that it posted. */
  memo?: JsonObject;
}

/** `cause` is shown to the operator, so it holds no secret and no URL. */
export type Delivery =
  | { status: "sent"; memo?: JsonObject }
  /** There was nothing to tell, so the destination was not contacted. */
  | { status: "skipped" }
  /** Tried again later, and no sooner than `afterMs`. */
  | { status: "failed"; cause: string; afterMs?: number }
  /** The destination wants nothing more. */
  | { status: "gone"; cause: string };

export interface Destination {
  /** The store knows it by this alone. */
  name: string;
  /** From `NOTICE_TYPES`. */
  events: readonly EventType[];
  /** The least time between two sends, over all servers. */
  spacingMs?: number;
  /** Who reads it, as a person's groups and admin rights. With this, a card has the earlier calls that they may see. */
  readersOf?(request: ApprovalRequest): { groups: string[]; admin: boolean };
  /**
   * Called at least once for each event. Those of one request come one at a time, in order. A throw counts as
   * `failed`. The signal aborts at the time-out, and when the server stops.
   */
  send(notice: Notice, signal: AbortSignal): Promise<Delivery>;
  /** For a destination that keeps checkpoints of the audit trail. */
  checkpoints?: { everyMs: number; send(checkpoint: Checkpoint, signal: AbortSignal): Promise<Delivery> };
  /** For a destination through which people answer. Runs until the signal aborts, and resolves once it has stopped. */
  listen?(host: DestinationHost, signal: AbortSignal): Promise<void>;
}

/** What a server lends to a destination through which people answer. */
export interface DestinationHost {
  /** The inbox of the enabled account that has this Slack member id. It acts as them, whatever `by` says. */
  inboxOfSlackUser(id: string): Promise<{ name: string; inbox: Inbox } | undefined>;
  /** The address of a request's card, where the server knows its own. */
  linkTo(request: string): string | undefined;
  /** Tells the operator of a fault that no notice would show. */
  warn(cause: string): void;
  /** Whether answers can reach this server, for `doctor` and the metrics. A cause is warned of as well. */
  connected(): void;
  disconnected(cause: string): void;
}

/** The state of delivery to one destination, over all servers. */
export interface DestinationHealth {
  name: string;
  /** It answered 410. */
  disabled: boolean;
  /** People answer through it, and no server is connected to it, for this cause. */
  disconnected?: string;
  /** A server that has it in its settings ran within the last three minutes. */
  served: boolean;
  lastServedAt: string;
  /** Notices not yet sent, those of them that have failed, and the age of the oldest. */
  waiting: number;
  retrying: number;
  oldestMs: number;
  /** Attempts that failed, ever. */
  failures: number;
  lastFailure?: { at: string; cause: string };
  /** Notices that were given up, ever. */
  abandoned: number;
  lastAbandonedAt?: string;
}
