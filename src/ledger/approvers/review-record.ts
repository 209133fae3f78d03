// What the model reviewer leaves in the audit trail, and on the card.
import type { Deferral, Review } from "../../core/review.js";
import { clip } from "../../core/visible.js";
import type { RequestRecord } from "../../store/records.js";
import type { RoundChange } from "../round/round-change.js";
import { scrubReason } from "../round/scrub.js";

const MOST_REASON_CHARACTERS = 500;

function noteOf({ cause, reason }: Deferral): string {
  const lead = `The reviewer left this to a person (${cause}).`;
  if (cause !== "asked") return `${lead} ${reason}`;
  return reason ? `${lead} Its model said: ${JSON.stringify(reason)}` : lead;
}

export function recordReviewStart(change: RoundChange, request: RequestRecord, model: string): void {
  request.reviewer = model;
  change.record({ type: "request.review_started", round: change.round.id, request: request.id, model });
}

export function recordReview(change: RoundChange, request: RequestRecord, model: string, given: Review): void {
  const review = { ...given };
  if (review.verdict === "defer")
    review.reason = clip(scrubReason(review.reason, ...change.round.calls), MOST_REASON_CHARACTERS).toWellFormed();
  request.reviewer = undefined;
  request.note = review.verdict === "defer" ? noteOf(review) : undefined;
  change.record({ type: "request.reviewed", round: change.round.id, request: request.id, model, ...review });
}

/** A review that began and gave no verdict: its process died, or its gate was closed. */
export function recordLostReview(change: RoundChange, request: RequestRecord): void {
  const lost = { verdict: "defer", cause: "unavailable", reason: "The review was interrupted." } as const;
  if (request.reviewer !== undefined) recordReview(change, request, request.reviewer, lost);
}
