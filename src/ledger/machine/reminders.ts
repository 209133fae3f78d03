// `remind` and `escalate`. Each is a deadline of the waiting request, so it fires in exactly one commit, however many
// servers notice it. Neither decides anything, or lowers a quorum.
import type { Requirement } from "../../core/policy.js";
import type { Draft } from "./draft.js";
import { type CallState, earliest, type RequestState, undecidedCalls } from "./state.js";
import { requirementKey, requirementsOf, votersFor } from "./votes.js";

function yetToEscalate(call: CallState): Requirement[] {
  return requirementsOf(call).filter(({ escalate, escalatedTo }) => escalate && !escalatedTo);
}

/** The times run from when a person is first asked. A rule that an edit brings starts its own. */
export function scheduleReminders({ round, now }: Draft, request: RequestState): void {
  const calls = undecidedCalls(round);
  const remindMs = earliest(...calls.map((call) => call.assessment?.verdict.remindMs));
  if (remindMs !== undefined && !request.reminded) request.remindAt = earliest(request.remindAt, now + remindMs);
  for (const requirement of calls.flatMap(yetToEscalate)) {
    const at = now + (requirement.escalate?.afterMs ?? 0);
    request.escalateAt = { [requirementKey(requirement)]: at, ...request.escalateAt };
  }
}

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
    if (requirement?.escalate)
      draft.record({ type: "request.escalated", ...about, rule: requirement.rule, to: requirement.escalate.to });
  }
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
