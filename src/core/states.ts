/** Every move that a call may make. The ledger refuses any other. */
const TRANSITIONS = {
  submitted: ["blocked", "ready", "held", "reviewing", "waiting"],
  reviewing: ["waiting", "ready", "denied", "expired", "cancelled"],
  // `released`: the host asked in its own prompt.
  waiting: ["ready", "released", "denied", "expired", "cancelled"],
  held: ["ready", "cancelled"],
  // `succeeded`: an earlier attempt's late success arrives before its retry starts.
  ready: ["running", "released", "waiting", "blocked", "expired", "cancelled", "succeeded"],
  running: ["succeeded", "failed", "unknown", "ready"],
  released: ["succeeded", "failed"],
  // `waiting`: an operator's retry needs more approvers than that one.
  unknown: ["succeeded", "failed", "ready", "waiting"],
  blocked: [],
  denied: [],
  expired: [],
  cancelled: [],
  succeeded: [],
  failed: [],
} as const;

export type CallStatus = keyof typeof TRANSITIONS;
export const CALL_STATUSES = Object.keys(TRANSITIONS) as CallStatus[];

const UNCLAIMED = ["submitted", "reviewing", "waiting", "held", "ready"] as const;

/** The states in which a call has a result for the model. */
export type ResultStatus = Exclude<CallStatus, (typeof UNCLAIMED)[number] | "running">;

export function canMove(from: CallStatus, to: CallStatus): boolean {
  return (TRANSITIONS[from] as readonly CallStatus[]).includes(to);
}

export function isUnclaimed(status: CallStatus): boolean {
  return (UNCLAIMED as readonly CallStatus[]).includes(status);
}

export function hasResult(status: CallStatus): status is ResultStatus {
  return status !== "running" && !isUnclaimed(status);
}

export const REQUEST_STATUSES = ["reviewing", "waiting", "decided", "aborted", "expired", "cancelled"] as const;
export type RequestStatus = (typeof REQUEST_STATUSES)[number];

export function isOpen(status: RequestStatus): boolean {
  return status === "reviewing" || status === "waiting";
}

export type RoundStatus = "pending" | "done" | "aborted";
