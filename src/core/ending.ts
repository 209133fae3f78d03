import type { Json } from "./json.js";
import type { ResultStatus } from "./states.js";

/** Each way in which a call can end, and the state that it leaves the call in. */
export const STATUS_OF = {
  /** The tool returned. */
  returned: "succeeded",
  /** After an interruption, `verify` or a person found that it had happened. */
  confirmed: "succeeded",
  /** The tool threw. */
  threw: "failed",
  /** After an interruption, its effect was found to be absent. */
  absent: "failed",
  /** It may have happened. */
  interrupted: "unknown",
  /** A host that runs its own tools was told to go ahead. */
  released: "released",
  /** A coding agent was told to ask in its own prompt. */
  prompted: "released",
  /** A released call, as it looks to any caller but the one that claimed it. Never stored. */
  unreported: "unknown",
  /** An approver denied it. */
  refused: "denied",
  /** A rule or the mode denies it. */
  policy: "blocked",
  invalid_arguments: "blocked",
  unknown_tool: "blocked",
  /** Another call of its round has the same id. */
  duplicate_id: "blocked",
  precondition: "blocked",
  /** It would ask, and nobody is there to answer. */
  unattended: "blocked",
  /** Its deadline passed. */
  unanswered: "expired",
  /** It was approved, and its caller never came back. */
  uncollected: "expired",
  /** An approver ended the round. */
  aborted: "cancelled",
  /** Its agent, or a person, took it back. */
  withdrawn: "cancelled",
  /** Nobody waited for its `attached` round any more. */
  waiter_gone: "cancelled",
  thread_deleted: "cancelled",
  /** Another call of its round expired. */
  sibling_expired: "cancelled",
  /** An earlier call of its round ended as `unknown`. */
  sibling_unknown: "cancelled",
} as const satisfies Record<string, ResultStatus>;

export type Cause = keyof typeof STATUS_OF;

export interface Ending {
  cause: Cause;
  /** A person's reason, a rule's, or an error's text. Holds no secret. */
  reason?: string;
  by?: string;
  /** `by` is code, so `reason` is not a person's. */
  automatic?: boolean;
  rule?: string;
  /** For the model alone: the budget that the call was over, and the earlier call that used it. */
  budgetNote?: string;
  output?: Json;
  /** `output` is only the start of the result, as text. */
  truncated?: boolean;
}
