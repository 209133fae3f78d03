// A tool's result on its way to the store, and a round's results on their way to the caller.
import type { Ending } from "../core/ending.js";
import { describeError } from "../core/errors.js";
import { copyJson, type Json } from "../core/json.js";
import type { CallView, RoundView } from "../core/ledger.js";
import type { CallResult, Round } from "../core/round.js";
import { scrubText, secretTexts } from "../core/secrets.js";
import { resultOf } from "../wording/results.js";

/** How a tool's function ended. */
export type Finish =
  { cause: "returned"; value: unknown } | { cause: "threw" | "interrupted"; reason: string; value?: undefined };

/** How a call ended for the caller that claimed it. */
export type OwnEnding = Finish | { cause: "released" };

/** By call id. */
type OwnEndings = ReadonlyMap<string, OwnEnding>;

const STILL_RUNNING: Ending = { cause: "interrupted", reason: "It was still running when the agent went on." };

const withoutBigInts = (_: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);

/** Never throws: the effect has happened, so the call has succeeded even if its result has no JSON form. */
function jsonOf(output: unknown): { text: string | undefined; truncated?: true } {
  try {
    return { text: JSON.stringify(output, withoutBigInts) };
  } catch (error) {
    return { text: JSON.stringify(`(It has no JSON form: ${describeError(error).split("\n")[0]})`), truncated: true };
  }
}

/** A tool's result as JSON: whole, or over the limit, its start as text. */
export function outputAsJson(output: unknown, limitBytes = Infinity): Pick<Ending, "output" | "truncated"> {
  const { text, truncated } = jsonOf(typeof output === "string" ? output.slice(0, limitBytes) : output);
  if (text === undefined) return {};
  if (Buffer.byteLength(text) <= limitBytes)
    return { output: JSON.parse(text) as Json, ...(truncated && { truncated }) };
  let start = (text.startsWith('"') ? (JSON.parse(text) as string) : text).slice(0, limitBytes);
  const sizeOf = (text: string): number => Buffer.byteLength(JSON.stringify(text));
  while (start !== "" && sizeOf(start) > limitBytes) {
    start = start.slice(0, Math.floor((start.length * limitBytes) / sizeOf(start)) - 1);
  }
  return { output: start.toWellFormed(), truncated: true };
}

/** The caller that ran a tool gets the very value that it returned, however large and whatever its type. */
export function resultForCaller(call: CallView, endings: OwnEndings): CallResult {
  const own = endings.get(call.id);
  let ending = call.ending ?? STILL_RUNNING;
  const returned = own?.cause === "returned" && ending.cause === "returned" ? own : undefined;
  if (returned && ending.truncated) ending = { cause: "returned", ...outputAsJson(returned.value) };
  const result = resultOf(call, ending, { claimed: own?.cause === "released" });
  result.args = copyJson(result.args);
  result.output = returned ? returned.value : copyJson(result.output);
  if (returned && result.truncated) delete result.truncated;
  if (result.resolution) result.resolution = copyJson(result.resolution);
  return result;
}

export function toRound(view: RoundView, endings: OwnEndings, state: string | undefined): Round {
  const { id, status, request, paused, calls } = view;
  return {
    id,
    status,
    ...(request && { request: copyJson(request) }),
    ...(paused && { paused: { ...paused } }),
    results: status === "pending" ? [] : calls.map((call) => resultForCaller(call, endings)),
    ...(state !== undefined && { state: JSON.parse(state) }),
  };
}

/** The round's thread was deleted under its caller, who is still owed a result for each call. */
export function endedByDeletion(view: RoundView, endings: OwnEndings): RoundView {
  const endingOf = (call: CallView): Ending => {
    const finish = endings.get(call.id);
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
