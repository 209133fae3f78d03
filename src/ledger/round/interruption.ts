import type { CallRecord } from "../../store/records.js";
import { cancelUnclaimed } from "./requests.js";
import type { RoundChange } from "./round-change.js";

/** Only a `read` or `idempotent` tool has more than one attempt. */
export function mayRetry(change: RoundChange, call: CallRecord): boolean {
  return call.tokens.length < call.tool.attempts && !change.round.stopped;
}

/** Later calls may count on an effect that nobody can vouch for. */
export function cancelCallsAfter(change: RoundChange, call: CallRecord): void {
  const { calls } = change.round;
  cancelUnclaimed(change, { cause: "sibling_unknown" }, calls.slice(calls.indexOf(call) + 1));
}

/** A running call's effect may or may not have happened. */
export function interrupt(change: RoundChange, call: CallRecord, reason: string | undefined): void {
  if (call.lateEnding) {
    change.end(call, call.lateEnding);
    return;
  }
  if (!call.tool.verifiable && mayRetry(change, call)) {
    change.move(call, "ready", { cause: "interrupted", reason, attempt: call.tokens.length });
    return;
  }
  change.end(call, { cause: "interrupted", reason });
  if (call.tool.verifiable) call.verifyDue = true;
  else cancelCallsAfter(change, call);
}
