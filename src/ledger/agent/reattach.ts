import { HoldpointError } from "../../core/errors.js";
import { type Json, sameJson } from "../../core/json.js";
import type { CallContent, Submission } from "../../core/ledger.js";
import type { CallRecord } from "../../store/records.js";
import { statusOf } from "../round/progress.js";
import { stopRound } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";

/** The arguments as the model gave them. */
export function asSubmitted(call: CallContent & Pick<CallRecord, "edit">): Json {
  return call.raw !== undefined ? call.raw : (call.edit?.originalArgs ?? call.args);
}

/** A transcript may hold the call as it was submitted, or as it finally ran. */
function isSameCall(stored: CallRecord, given: CallContent | undefined): boolean {
  if (given?.callId !== stored.callId || given.tool.name !== stored.tool.name) return false;
  const args = asSubmitted(given);
  return sameJson(args, asSubmitted(stored)) || (stored.parsed && sameJson(args, stored.args));
}

export function requireSameCalls({ round }: RoundChange, { calls, key }: Submission): void {
  if (calls.length === round.calls.length && round.calls.every((stored, i) => isSameCall(stored, calls[i]))) return;
  throw new HoldpointError(
    "round_conflict",
    `The key "${key}" already names a round with other calls in this thread. Use a new key for new calls.`,
    { details: { round: round.id } },
  );
}

/** Makes the caller a waiter of a round that an earlier caller submitted. */
export function reattach(change: RoundChange, submission: Submission, runCancelled: boolean): void {
  const { round } = change;
  if (round.waiter) round.waiter = { id: submission.operation, until: change.now + submission.leaseMs };
  if (statusOf(round) !== "pending") return;
  round.runIds = [...new Set([...round.runIds, ...submission.run.lineage.map((link) => link.id)])];
  if (runCancelled) stopRound(change, { cause: "withdrawn" });
}
