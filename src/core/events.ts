import type { AccessChange } from "./access.js";
import type { Cause } from "./ending.js";
import type { JsonObject } from "./json.js";
import type { Level } from "./policy.js";
import type { Review } from "./review.js";
import { CALL_STATUSES, type CallStatus, REQUEST_STATUSES } from "./states.js";

export interface OfCall {
  round: string;
  call: string;
  tool: string;
  /** The request that last held the call. */
  request?: string;
  /** Of the call's tool, arguments and place, as they were then. Absent in events of format 1, and for unparsed arguments. */
  fingerprint?: string;
}

interface OfRequest {
  round: string;
  request: string;
}

/** How a server knew who somebody was. `host` is the app that mounts it. Whoever holds the store needs none. */
export type SignInMethod = "password" | "link" | "sso" | "slack" | "host";

/** Who or what moved a call, and why. */
export interface Grounds {
  by?: string;
  via?: SignInMethod;
  rule?: string;
  grant?: string;
  cause?: Cause;
  reason?: string;
  attempt?: number;
}

type Move = Exclude<CallStatus, "submitted">;

/** `lapsed` names earlier voters whose accounts had been disabled, removed or stripped of their right to approve by then. */
type Tally = {
  by: string;
  via?: SignInMethod;
  approved: string[];
  denied: string[];
  lapsed?: string[];
  comment?: string;
};

/**
 * What each type of event carries. `call.STATUS` says that a call has entered that state. None holds a secret. Events
 * about the whole store, such as `policy.changed`, are never pruned, and no listener hears them.
 */
export type EventData = { [Status in Move as `call.${Status}`]: OfCall & Grounds } & {
  /** The policy has judged a new call. */
  "call.submitted": OfCall & {
    callId: string;
    agents: string[];
    /** Absent where they could not be parsed. */
    args?: JsonObject;
    verdict?: { level: Level; rule: string; file?: string; line?: number };
    /** The start of the SHA-256 of the policy's text. */
    policy?: string;
  };
  /** An approver changed the arguments. `secrets` names those of them that are masked. */
  "call.edited": OfCall & { by: string; before: JsonObject; after: JsonObject; secrets?: string[] };
  /** The gate undid an edit, which the tool's own checks refused. */
  "call.edit_refused": OfCall & { reason: string };
  /** In a coding agent's own prompt, by that agent's word. `by` is `prompt:HOST`. */
  "call.answered": OfCall & { by: string; answer: "yes" | "no" };
  /** The tool's `verify` answered. */
  "call.verified": OfCall & { finding: "happened" | "absent" | "unsure" };
  /** An attempt reported after its call had moved on. */
  "call.late_result": OfCall & { attempt: number; cause: Cause };
  /** Automatic approvers are being asked. */
  "request.reviewing": OfRequest;
  /** One of them deferred, or threw the error in `reason`. */
  "request.deferred": OfRequest & { by: string; reason?: string };
  /** The model reviewer is being called. */
  "request.review_started": OfRequest & { model: string };
  "request.reviewed": OfRequest & { model: string } & Review;
  /** A person is needed. `repeated` marks a resumed round's reminder. */
  "request.waiting": OfRequest & { fingerprint: string; note?: string; repeated?: boolean };
  /** A rule's `remind` or `escalate` has come due. */
  "request.reminded": OfRequest;
  "request.escalated": OfRequest & { rule: string; to: string[] };
  /** A decision that left the request open for more approvers. */
  "request.voted": OfRequest & Tally;
  "request.decided": OfRequest & Tally;
  "request.aborted": OfRequest & { by: string; via?: SignInMethod; reason?: string; comment?: string };
  "request.expired": OfRequest;
  "request.cancelled": OfRequest & { cause: Cause };
  /** The round was cancelled. */
  "round.stopped": { round: string; cause: Cause };
  /** A pause has kept one of its calls from starting. */
  "round.paused": { round: string; by: string; reason?: string };
  "round.unpaused": { round: string };
  /** These three have no thread. Their `owner` is the one that a pause is limited to, or empty. */
  "pause.started": { agent?: string; by: string; reason?: string };
  "pause.ended": { agent?: string; by: string };
  "budget.reset": { budget: string; total: string; used: number; by: string; reason?: string };
  "grant.created": { round: string; grant: string; by: string; tool: string; label: string; scope: "thread" | "owner" };
  "grant.revoked": { grant: string; by?: string; tool: string; label: string };
  "run.cancelled": { run: string; reason?: string };
  /** A thread was erased. */
  "thread.deleted": { rounds: number };
  /** A round is the first under a changed policy. `source` is the policy's file, or else says whose it is. */
  "policy.changed": { source: string; policy: string; previous: string };
  /** An account or a key changed. */
  "access.changed": Omit<AccessChange, "at">;
  "store.pruned": { erasure: string; by: string; before: string; rounds: number; events: number };
  "owner.erased": { erasure: string; by?: string; threads: number; rounds: number; events: number };
  /** Accounts for one page of the events that pruning or an erasure took, in the commit that took them. */
  "events.erased": { erasure: string; events: number };
};

export type EventType = keyof EventData;

export const EVENT_TYPES: readonly EventType[] = [
  ...CALL_STATUSES.map((status) => `call.${status}` as const),
  ...REQUEST_STATUSES.map((status) => `request.${status}` as const),
  ...(["call.edited", "call.edit_refused", "call.answered", "call.verified", "call.late_result"] as const),
  ...(["request.deferred", "request.review_started", "request.reviewed", "request.voted", "round.stopped"] as const),
  ...(["request.reminded", "request.escalated"] as const),
  ...(["round.paused", "round.unpaused", "pause.started", "pause.ended", "budget.reset"] as const),
  ...(["grant.created", "grant.revoked", "run.cancelled", "thread.deleted"] as const),
];

/** These concern the whole store, so their `owner` and `thread` are blank. Listeners do not hear them. */
export const SYSTEM_EVENT_TYPES = [
  "policy.changed",
  "access.changed",
  "store.pruned",
  "owner.erased",
  "events.erased",
] as const satisfies readonly EventType[];

export type NewEvent = { [Type in EventType]: { type: Type } & EventData[Type] }[EventType];

interface Recorded {
  /** Pass it as `after` to go on from here. */
  cursor: string;
  at: string;
  owner: string;
  thread: string;
}

/** One line of the audit trail, committed together with the change that it records. */
export type AuditEvent<Type extends EventType = EventType> = {
  [Each in Type]: { type: Each } & EventData[Each] & Recorded;
}[Type];

export interface EventQuery {
  after?: string;
  owner?: string;
  thread?: string;
  round?: string;
  /** From this ISO time on, and before that one. A date is a whole day in UTC. */
  since?: string;
  until?: string;
  /** Also list changes of policy and access, pruning and erasure. A server shows these only to admins. */
  system?: boolean;
  /** At most this many, from the oldest. */
  limit?: number;
  /** At most this many, from the newest. Still listed oldest first. */
  last?: number;
  /** With nothing to list, wait this long for something. */
  waitMs?: number;
  signal?: AbortSignal;
}

/** The newest link of the audit trail's chain at some time. */
export interface Checkpoint {
  cursor: string;
  link: string;
  at: string;
}
