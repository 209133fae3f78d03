import type { CallView, RoundView } from "../../core/ledger.js";
import {
  argsOf,
  type CallState,
  claimableCalls,
  endingOf,
  isVerifyDue,
  openRequestOf,
  type RoundState,
  statusOf,
} from "../machine/state.js";
import { requestView } from "./card.js";

function callView(call: CallState): CallView {
  const { id, callId, tool, input, edit, deliveredEnding, lateEnding } = call;
  const [{ status }, ending] = [call.phase, endingOf(call)];
  // A success is the truth, however the call had ended by then.
  const latest = ending && status !== "succeeded" ? (lateEnding ?? ending) : ending;
  const first = deliveredEnding ?? latest;
  return {
    id,
    callId,
    aliases: call.aliases,
    tool,
    parsed: input.parsed,
    args: argsOf(call),
    raw: input.raw,
    status,
    verifyDue: isVerifyDue(call) || undefined,
    fingerprint: call.assessment?.fingerprint ?? "",
    edit: edit && { by: edit.by, automatic: edit.automatic, originalArgs: input.args },
    attempts: call.attempts.length,
    ending: first,
    resolution: latest?.cause === first?.cause ? undefined : latest,
  };
}

/** The round as its agent sees it. Large values in it are shared, and frozen. */
export function roundView(round: RoundState): RoundView {
  const { id, version, key, run, stopped, paused, delivered, resultAgeMs } = round;
  const request = openRequestOf(round) ?? round.requests.at(-1);
  return {
    id,
    version,
    key,
    turn: round.turn,
    run,
    stopped,
    paused,
    delivered,
    resultAgeMs,
    traceparent: round.traceparent,
    status: statusOf(round),
    leased: round.waiter !== undefined,
    request: request && requestView(round, request),
    calls: round.calls.map(callView),
    claimable: claimableCalls(round).map((call) => call.id),
  };
}
