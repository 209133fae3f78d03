import type { RequestRecord } from "../../store/records.js";
import { interrupt } from "./interruption.js";
import { abandonedAt, openRequestOf, undecidedCalls } from "./progress.js";
import { cancelUnclaimed, closeRequest, passToPerson, stopRound } from "./requests.js";
import type { RoundChange } from "./round-change.js";

function expire(change: RoundChange, request: RequestRecord): void {
  closeRequest(change, request, "expired");
  change.record({ type: "request.expired", round: change.round.id, request: request.id });
  for (const call of undecidedCalls(change.round)) change.end(call, { cause: "unanswered" });
  cancelUnclaimed(change, { cause: "sibling_expired" });
}

/** Does what time has made due. None of it ever approves. */
export function applyDeadlines(change: RoundChange): void {
  const { round, now } = change;
  const passed = (time: number | undefined): boolean => time !== undefined && time <= now;

  for (const call of round.calls) {
    if (passed(call.leaseUntil)) interrupt(change, call, "The process that was running it stopped responding.");
  }

  const request = openRequestOf(round);
  if (request && passed(request.expiresAt)) expire(change, request);

  const uncollected = round.calls.filter((call) => passed(call.claimBy));
  for (const call of uncollected) change.end(call, { cause: "uncollected" });
  if (uncollected.length > 0) cancelUnclaimed(change, { cause: "sibling_expired" });

  if (passed(abandonedAt(round))) stopRound(change, { cause: "waiter_gone" });
  if (request && passed(request.reviewUntil)) passToPerson(change, request);
}
