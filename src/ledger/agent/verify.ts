import type { RoundView, Verification } from "../../core/ledger.js";
import type { LedgerContext } from "../context.js";
import { changeRound } from "../round/change-round.js";
import { cancelCallsAfter, mayRetry } from "../round/interruption.js";
import { callOf } from "../round/progress.js";
import { roundView } from "../round/round-view.js";

/** Takes a tool's own word on whether an interrupted attempt took effect. */
export async function verify(context: LedgerContext, verification: Verification): Promise<RoundView> {
  const { attempt, finding, output, truncated } = verification;
  const round = await changeRound(context.store, verification.round, (change) => {
    const call = callOf(change.round, verification.call);
    if (!call.verifyDue || call.tokens.length !== attempt) return;
    call.verifyDue = undefined;
    change.record({ type: "call.verified", ...change.about(call), finding });
    if (finding === "happened") change.end(call, { cause: "confirmed", output, truncated });
    else if (mayRetry(change, call)) change.move(call, "ready", { cause: "interrupted", attempt });
    else if (finding === "absent") change.end(call, { cause: "absent" });
    else cancelCallsAfter(change, call);
  });
  return roundView(round);
}
