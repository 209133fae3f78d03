// A request is the question about a round's undecided calls. A round has at most one that is open.
import type { Ending } from "../../core/ending.js";
import { digest } from "../../core/fingerprint.js";
import type { Review } from "../../core/review.js";
import { isUnclaimed } from "../../core/states.js";
import { clip } from "../../text/visible.js";
import type { KeptPolicy } from "../judge.js";
import { scrubReason } from "../secrets.js";
import type { Draft } from "./draft.js";
import { type CallState, earliest, openRequestOf, type RequestState, requestOf, undecidedCalls } from "./state.js";
import { requirementKey, yetToEscalate } from "./votes.js";

export type ReviewAction =
  | { action: "renew"; leaseMs: number }
  | { action: "defer"; by: string; error?: string }
  | { action: "startModel"; model: string }
  | { action: "endModel"; model: string; review: Review }
  | { action: "end" };

/** From the process that is asking the automatic approvers. It does nothing once the review is over. */
export type ReviewCommand = { type: "review"; request: string } & ReviewAction;

const MAX_REVIEW_CHARACTERS = 500;

/** Starts a request for these calls. The caller moves them, and then announces it. */
export function addRequest(draft: Draft, calls: CallState[]): RequestState {
  const request: RequestState = {
    id: draft.newId(),
    status: "waiting",
    calls: calls.map((call) => call.id),
    revision: 0,
    fingerprint: "",
    openingFingerprint: "",
    createdAt: draft.now,
    decisions: [],
  };
  draft.round.requests.push(request);
  revise(draft, request, calls);
  request.openingFingerprint = request.fingerprint;
  return request;
}

/** Puts calls that had been let through before a person again, on the open request if there is one. */
export function askAgain(draft: Draft, calls: CallState[], note: string, rule?: string): void {
  const open = openRequestOf(draft.round);
  const request = open ?? addRequest(draft, calls);
  request.calls = [...new Set([...request.calls, ...calls.map(({ id }) => id)])];
  Object.assign(request, { status: "waiting", reviewUntil: undefined, note });
  for (const call of [...calls, ...undecidedCalls(draft.round)]) {
    if (call.phase.status !== "waiting") draft.move(call, { status: "waiting" }, { rule, reason: note });
  }
  if (open) renewFingerprint(draft, open);
  announce(draft, request);
}

/** Makes the cards that were shown so far stale. Unlike an edit, it does not make a fingerprint compulsory. */
export function renewFingerprint(draft: Draft, request: RequestState): void {
  const unedited = request.openingFingerprint === request.fingerprint;
  revise(draft, request, undecidedCalls(draft.round));
  if (unedited) request.openingFingerprint = request.fingerprint;
}

/** The calls on the card have changed, so decisions made on the old card no longer fit. */
export function revise(draft: Draft, request: RequestState, calls: CallState[]): void {
  request.revision += 1;
  request.fingerprint = digest([request.revision, calls.map((call) => [call.id, call.assessment?.fingerprint])]);
  const shortest = earliest(...calls.map((call) => call.assessment?.verdict.expiresInMs));
  request.expiresAt = earliest(request.expiresAt, shortest === undefined ? undefined : draft.now + shortest);
}

/** Keeps the policy that asked with the round, so that any inbox can judge an edit by it. */
export function keepPolicy(draft: Draft, { hash, source }: KeptPolicy): void {
  if (draft.round.policy !== hash) draft.effects.policy = source;
  draft.round.policy = hash;
}

/** Sets the deadlines for reminders.ts. They run from when a person is first asked, or from the edit that brought the rule. */
function scheduleReminders({ round, now }: Draft, request: RequestState): void {
  const calls = undecidedCalls(round);
  const remindMs = earliest(...calls.map((call) => call.assessment?.verdict.remindMs));
  if (remindMs !== undefined && !request.reminded) request.remindAt = earliest(request.remindAt, now + remindMs);
  for (const requirement of calls.flatMap(yetToEscalate)) {
    const at = now + (requirement.escalate?.afterMs ?? 0);
    request.escalateAt = { [requirementKey(requirement)]: at, ...request.escalateAt };
  }
}

/** Records the event on which notifications are sent. */
export function announce(draft: Draft, request: RequestState, repeated?: true): void {
  const { id, fingerprint, note } = request;
  scheduleReminders(draft, request);
  draft.record({ type: "request.waiting", round: draft.round.id, request: id, fingerprint, note, repeated });
}

export function remind(draft: Draft): void {
  const request = openRequestOf(draft.round);
  if (request?.status === "waiting") announce(draft, request, true);
}

export function closeRequest(
  draft: Draft,
  request: RequestState,
  status: "decided" | "aborted" | "expired" | "cancelled",
  outcome: { by?: string; reason?: string } = {},
): void {
  request.status = status;
  request.reviewUntil = undefined;
  request.outcome = { at: draft.now, ...outcome };
}

export function expire(draft: Draft, request: RequestState): void {
  closeRequest(draft, request, "expired");
  draft.record({ type: "request.expired", round: draft.round.id, request: request.id });
  for (const call of undecidedCalls(draft.round)) draft.end(call, { cause: "unanswered" });
  cancelUnclaimed(draft, { cause: "sibling_expired" });
}

/** Ends each of these calls that has not started, and the open request if that leaves it with nothing to ask. */
export function cancelUnclaimed(draft: Draft, ending: Ending, calls: CallState[] = draft.round.calls): void {
  for (const call of calls) if (isUnclaimed(call.phase.status)) draft.end(call, ending);
  const request = openRequestOf(draft.round);
  if (!request || undecidedCalls(draft.round).length > 0) return;
  closeRequest(draft, request, "cancelled");
  draft.record({ type: "request.cancelled", round: draft.round.id, request: request.id, cause: ending.cause });
}

/** Nothing more in the round starts, and whatever is running is asked to stop. */
export function stopRound(draft: Draft, ending: Ending): void {
  if (draft.round.stopped) return;
  draft.round.stopped = true;
  cancelUnclaimed(draft, ending);
  draft.record({ type: "round.stopped", round: draft.round.id, cause: ending.cause });
}

export function review(draft: Draft, command: ReviewCommand): void {
  const { round } = draft;
  const request = requestOf(round, command.request);
  if (request.status !== "reviewing") return;
  const about = { round: round.id, request: request.id };
  switch (command.action) {
    case "renew":
      request.reviewUntil = draft.now + command.leaseMs;
      return;
    case "defer": {
      const reason = command.error && scrubReason(command.error, ...round.calls);
      draft.record({ type: "request.deferred", ...about, by: command.by, reason });
      return;
    }
    case "startModel":
      request.reviewer = command.model;
      draft.record({ type: "request.review_started", ...about, model: command.model });
      return;
    case "endModel":
      recordModelReview(draft, request, command.model, command.review);
      return;
    case "end":
      passToPerson(draft, request);
  }
}

function recordModelReview(draft: Draft, request: RequestState, model: string, given: Review): void {
  const found = { ...given };
  request.reviewer = undefined;
  request.note = undefined;
  if (found.verdict === "defer") {
    found.reason = clip(scrubReason(found.reason, ...draft.round.calls), MAX_REVIEW_CHARACTERS).toWellFormed();
    const { cause, reason } = found;
    const detail = cause === "asked" ? reason && `Its model said: ${JSON.stringify(reason)}` : reason;
    request.note = `The reviewer left this to a person (${cause}). ${detail}`.trimEnd();
  }
  draft.record({ type: "request.reviewed", round: draft.round.id, request: request.id, model, ...found });
}

/** Ends the automatic review. If a model has not answered, its process died or its gate was closed. */
export function passToPerson(draft: Draft, request: RequestState): void {
  const lost = { verdict: "defer", cause: "unavailable", reason: "The review was interrupted." } as const;
  if (request.reviewer !== undefined) recordModelReview(draft, request, request.reviewer, lost);
  request.status = "waiting";
  request.reviewUntil = undefined;
  for (const call of undecidedCalls(draft.round)) draft.move(call, { status: "waiting" });
  announce(draft, request);
}
