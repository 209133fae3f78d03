// From the ledger's view of a call to the result that its caller gets.
import { type Ending, STATUS_OF } from "../core/ending.js";
import type { CallView, RoundView } from "../core/ledger.js";
import type { CallResult, Outcome } from "../core/round.js";
import { maskSecrets } from "../core/secrets.js";
import { messageFor, replayNote } from "./model-messages.js";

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
