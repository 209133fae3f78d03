import type { Pause } from "./agent-pause.js";
import type { Json } from "./json.js";
import type { CallView } from "./ledger.js";
import type { ApprovalRequest } from "./request.js";
import type { ResultStatus, RoundStatus } from "./states.js";

export interface Outcome {
  status: ResultStatus;
  /** What the tool returned. A replay has its JSON form. */
  output?: unknown;
  /** `output` is only the start of the result, as text. */
  truncated?: boolean;
  /** What to tell the model. */
  message: string;
}

export interface CallResult extends Outcome {
  /** Holdpoint's id, which is also the tool's `idempotencyKey`. */
  id: string;
  /** The provider's id, as it was given. */
  callId: string;
  tool: string;
  /** The arguments that ran, or would have. For the transcript, so secrets are not masked. */
  args: Json;
  edited: boolean;
  /** What was learnt after this result was first delivered. */
  resolution?: Outcome;
}

/** The calls of one model turn. */
export interface Round {
  id: string;
  status: RoundStatus;
  /** The open request, or else the last one. */
  request?: ApprovalRequest;
  /** The pause that keeps it pending. */
  paused?: Pause;
  /** Empty while pending; else one for each call, in call order. */
  results: CallResult[];
  state?: unknown;
}

/** The ids by which a transcript may know the call. */
export function callIdsOf({ callId, aliases = [] }: Pick<CallView, "callId" | "aliases">): string[] {
  return [callId, ...aliases];
}

export function hasCallId(call: Pick<CallView, "callId" | "aliases">, id: string | undefined): boolean {
  return callIdsOf(call).some((each) => each === id);
}
