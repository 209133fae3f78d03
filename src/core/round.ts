import type { Pause } from "./agent-pause.js";
import type { Ending } from "./ending.js";
import { STATUS_OF } from "./ending.js";
import type { Json } from "./json.js";
import type { CallView, RoundView } from "./ledger.js";
import { messageFor, replayNote } from "./messages.js";
import type { ApprovalRequest } from "./request.js";
import { maskSecrets } from "./secrets.js";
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

function outcomeOf(call: CallView, ending: Ending): Outcome {
  const edit = call.edit && { automatic: call.edit.automatic, args: maskSecrets(call.args, call.tool.secrets) };
  return {
    status: STATUS_OF[ending.cause],
    output: ending.output,
    ...(ending.truncated && { truncated: true }),
    message: messageFor(ending, { tool: call.tool.name, attempts: call.attempts, edit }),
  };
}

/** `released` tells a host to run the tool, so only the caller whose claim it was may hear it. */
export function resultOf(call: CallView, given: Ending, { claimed }: { claimed: boolean }): CallResult {
  const ending: Ending = STATUS_OF[given.cause] === "released" && !claimed ? { cause: "unreported" } : given;
  return {
    id: call.id,
    callId: call.callId,
    tool: call.tool.name,
    args: call.parsed ? call.args : (call.raw ?? null),
    edited: call.edit !== undefined,
    ...outcomeOf(call, ending),
    ...(call.resolution && { resolution: outcomeOf(call, call.resolution) }),
  };
}

/** The results for the caller that was given this view: none while the round is pending. */
export function resultsOf({ status, calls, claimed, resultAgeMs }: RoundView): CallResult[] {
  return (status === "pending" ? [] : calls).flatMap((call) => {
    const result = call.ending && resultOf(call, call.ending, { claimed: call.id === claimed });
    if (result && resultAgeMs !== undefined) result.message = `${replayNote(resultAgeMs)}\n${result.message}`;
    return result ?? [];
  });
}
