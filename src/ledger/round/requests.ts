import type { Ending } from "../../core/ending.js";
import { digest } from "../../core/fingerprint.js";
import { newId } from "../../core/ids.js";
import { isUnclaimed } from "../../core/states.js";
import type { CallRecord, RequestRecord } from "../../store/records.js";
import { recordLostReview } from "../approvers/review-record.js";
import { earliest, openRequestOf, undecidedCalls } from "./progress.js";
import type { RoundChange } from "./round-change.js";

/** Starts a request for these calls. The caller moves them, and then announces it. */
export function addRequest(change: RoundChange, calls: CallRecord[]): RequestRecord {
  const request: RequestRecord = {
    id: newId(),
    status: "waiting",
    calls: calls.map((call) => call.id),
    revision: 0,
    fingerprint: "",
    openingFingerprint: "",
    createdAt: change.now,
    accepted: [],
  };
  change.round.requests.push(request);
  revise(change, request, calls);
  request.openingFingerprint = request.fingerprint;
  return request;
}

/** The calls on the card have changed, so decisions made on the old card no longer fit. */
export function revise(change: RoundChange, request: RequestRecord, calls: CallRecord[]): void {
  request.revision += 1;
  request.fingerprint = digest([request.revision, calls.map((call) => [call.id, call.assessment?.fingerprint])]);
  const shortest = earliest(...calls.map((call) => call.assessment?.verdict.expiresInMs));
  request.expiresAt = earliest(request.expiresAt, shortest === undefined ? undefined : change.now + shortest);
}

export function announce(change: RoundChange, request: RequestRecord, repeated?: true): void {
  const { id, fingerprint, note } = request;
  change.record({ type: "request.waiting", round: change.round.id, request: id, fingerprint, note, repeated });
}

/** The automatic approvers have had their turn. */
export function passToPerson(change: RoundChange, request: RequestRecord): void {
  recordLostReview(change, request);
  request.status = "waiting";
  request.reviewUntil = undefined;
  for (const call of undecidedCalls(change.round)) change.move(call, "waiting");
  announce(change, request);
}

export function closeRequest(
  change: RoundChange,
  request: RequestRecord,
  status: "decided" | "aborted" | "expired" | "cancelled",
  outcome: { by?: string; reason?: string } = {},
): void {
  request.status = status;
  request.reviewUntil = undefined;
  request.outcome = { at: change.now, ...outcome };
}

/** Ends each of these calls that has not started, and the open request if that leaves it with nothing to ask. */
export function cancelUnclaimed(change: RoundChange, ending: Ending, calls: CallRecord[] = change.round.calls): void {
  for (const call of calls) if (isUnclaimed(call.status)) change.end(call, ending);
  const request = openRequestOf(change.round);
  if (!request || undecidedCalls(change.round).length > 0) return;
  closeRequest(change, request, "cancelled");
  change.record({ type: "request.cancelled", round: change.round.id, request: request.id, cause: ending.cause });
}

/** Nothing more in the round starts, and whatever is running is asked to stop. */
export function stopRound(change: RoundChange, ending: Ending): void {
  if (change.round.stopped) return;
  change.round.stopped = true;
  cancelUnclaimed(change, ending);
  change.record({ type: "round.stopped", round: change.round.id, cause: ending.cause });
}
