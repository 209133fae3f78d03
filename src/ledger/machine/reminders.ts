// `remind` and `escalate`. Each is a deadline of the waiting request, so it fires in exactly one commit, however many
// servers notice it. Neither decides anything, or lowers a quorum.
import type { Requirement } from "../../core/policy.js";
import type { Draft } from "./draft.js";
import { renewFingerprint } from "./requests.js";
import { callOf, type RequestState, undecidedCalls } from "./state.js";
import { requirementKey, requirementsOf, votersFor, yetToEscalate } from "./votes.js";

export function sendDueReminders(draft: Draft, request: RequestState): void {
  const { round, now } = draft;
  const about = { round: round.id, request: request.id };
  if (request.remindAt !== undefined && request.remindAt <= now) {
    Object.assign(request, { remindAt: undefined, reminded: true });
    draft.record({ type: "request.reminded", ...about });
  }
  for (const [key, at] of Object.entries(request.escalateAt ?? {})) {
    if (at > now) continue;
    const { [key]: _, ...later } = request.escalateAt ?? {};
    request.escalateAt = later;
    const requirement = escalate(draft, key);
    if (!requirement?.escalate) continue;
    invalidateEarlierCards(draft, request);
    draft.record({ type: "request.escalated", ...about, rule: requirement.rule, to: requirement.escalate.to });
  }
}

/** After an escalation the same answer from the same person can cover more calls, or count toward more rules. */
function invalidateEarlierCards(draft: Draft, request: RequestState): void {
  // Otherwise that answer would be taken for a repeat, and dropped.
  request.decisions = [];
  // Where the calls go to different people, somebody's card has just gained a call that they have not seen.
  const rules = request.calls.map((id) => requirementsOf(callOf(draft.round, id)).map(requirementKey).join());
  if (new Set(rules).size > 1) renewFingerprint(draft, request);
}

/** Widens the rule for each call that still lacks its votes. Gives the rule, if there was such a call. */
function escalate({ round }: Draft, key: string): Requirement | undefined {
  let widened: Requirement | undefined;
  for (const call of undecidedCalls(round)) {
    const requirement = yetToEscalate(call).find((each) => requirementKey(each) === key);
    if (!requirement || votersFor(call, requirement, round.run.owner).length >= requirement.quorum) continue;
    call.escalated = [...(call.escalated ?? []), key];
    widened = requirement;
  }
  return widened;
}
