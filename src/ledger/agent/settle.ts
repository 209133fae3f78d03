import type { Ending } from "../../core/ending.js";
import { HoldpointError } from "../../core/errors.js";
import type { RoundView, Settlement } from "../../core/ledger.js";
import type { CallRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { beginChangeAsStored, changeRound } from "../round/change-round.js";
import { interrupt } from "../round/interruption.js";
import { callOf } from "../round/progress.js";
import type { RoundChange } from "../round/round-change.js";
import { roundView } from "../round/round-view.js";
import { scrubReason } from "../round/scrub.js";
import { markDelivered } from "./leave.js";

/** An attempt that was given up on has reported after all. */
function acceptLate(change: RoundChange, call: CallRecord, attempt: number, ending: Ending): void {
  change.record({ type: "call.late_result", ...change.about(call), attempt, cause: ending.cause });
  const succeeded = ending.cause === "returned";
  // One attempt's failure says nothing of another's, but any success means that the effect happened.
  const settlesUnknown = call.status === "unknown" && (succeeded || call.tokens.length === 1);
  if (settlesUnknown || (succeeded && call.status === "ready")) change.end(call, ending);
  else if (succeeded && call.status !== "succeeded") call.lateEnding = ending;
}

function applySettlement(change: RoundChange, { call: id, token, ending: given }: Settlement): void {
  const call = callOf(change.round, id);
  const attempt = call.tokens.indexOf(token) + 1;
  if (attempt === 0) throw new HoldpointError("forbidden", "That token never held a claim on this call.");
  if (call.settled?.includes(token)) return;

  const ending = given.reason ? { ...given, reason: scrubReason(given.reason, call) } : given;
  // The fence: only the newest claim, while it still stands, settles the call.
  const holdsClaim = call.status === "running" && attempt === call.tokens.length;
  if (ending.cause === "interrupted") {
    if (holdsClaim) interrupt(change, call, ending.reason);
    return;
  }
  call.settled = [...(call.settled ?? []), token];
  if (holdsClaim) change.end(call, ending.cause === "threw" ? (call.lateEnding ?? ending) : ending);
  else acceptLate(change, call, attempt, ending);
}

/** Records how an attempt ended. One that reported an interruption may still report its real result later. */
export async function settle(context: LedgerContext, settlement: Settlement): Promise<RoundView> {
  const apply = (change: RoundChange): void => {
    applySettlement(change, settlement);
    if (settlement.deliver) markDelivered(change.round);
  };
  return roundView(await changeRound(context.store, settlement.round, apply, beginChangeAsStored));
}
