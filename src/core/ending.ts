import type { Json } from "./json.js";
import type { ResultStatus } from "./states.js";

/** Each way in which a call can end, and the state that it leaves the call in. */
export const STATUS_OF = {
  returned: "succeeded",
  confirmed: "succeeded",
  threw: "failed",
  absent: "failed",
  interrupted: "unknown",
  released: "released",
  prompted: "released",
  // Never stored: a released call, as it looks to any caller but the one that claimed it.
  unreported: "unknown",
  refused: "denied",
  policy: "blocked",
  invalid_arguments: "blocked",
  unknown_tool: "blocked",
  duplicate_id: "blocked",
  precondition: "blocked",
  unattended: "blocked",
  unanswered: "expired",
  uncollected: "expired",
  aborted: "cancelled",
  withdrawn: "cancelled",
  waiter_gone: "cancelled",
  thread_deleted: "cancelled",
  sibling_expired: "cancelled",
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
