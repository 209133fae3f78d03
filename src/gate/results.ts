import type { Ending } from "../core/ending.js";
import type { CallView, RoundView } from "../core/ledger.js";
import { type CallResult, type Round, resultOf } from "../core/round.js";
import { scrubText, secretTexts } from "../core/secrets.js";
import type { Finish } from "./invoke.js";
import { outputAsJson } from "./outcome.js";

/** How a call ended for the caller that claimed it. */
export type OwnEnding = Finish | { cause: "released" };

/** The caller that ran a tool gets the very value that it returned, however large and whatever its type. */
function resultFor(call: CallView, ending: Ending, finish: OwnEnding | undefined): CallResult {
  // `released` tells a host to run the tool, so only the caller whose claim it was may hear it.
  if (ending.cause === "released" && finish?.cause !== "released") return resultOf(call, { cause: "unreported" });
  if (finish?.cause !== "returned" || ending.cause !== "returned") return resultOf(call, ending);
  const whole: Ending = ending.truncated ? { cause: "returned", ...outputAsJson(finish.value) } : ending;
  const { truncated: _, ...result } = resultOf(call, whole);
  return { ...result, output: finish.value };
}

export function toRound(view: RoundView, finishes: ReadonlyMap<string, OwnEnding> = new Map()): Round {
  const { id, status, request, state } = view;
  const ended = status === "pending" ? [] : view.calls;
  return {
    id,
    status,
    ...(request && { request }),
    results: ended.flatMap((call) => (call.ending ? [resultFor(call, call.ending, finishes.get(call.id))] : [])),
    ...(state !== undefined && { state: JSON.parse(state) }),
  };
}

/** The round's thread was deleted under its caller, who is still owed a result for each call. */
export function endedByDeletion(view: RoundView, finishes: ReadonlyMap<string, OwnEnding>): RoundView {
  const endingOf = (call: CallView): Ending => {
    const finish = finishes.get(call.id);
    if (finish?.cause === "returned") return { cause: "returned", ...outputAsJson(finish.value) };
    if (finish?.cause === "released") return finish;
    if (finish)
      return { cause: finish.cause, reason: scrubText(finish.reason, secretTexts(call.args, call.tool.secrets)) };
    // Another process may have claimed a call that was ready when we last looked.
    const mayHaveRun = call.status === "running" || view.claimable.includes(call.id);
    return mayHaveRun ? { cause: "interrupted", reason: "Its thread was deleted." } : { cause: "thread_deleted" };
  };
  const calls = view.calls.map((call) => ({ ...call, ending: call.ending ?? endingOf(call) }));
  return { ...view, status: "aborted", request: undefined, calls };
}
