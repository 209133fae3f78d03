import { OWNER_OR_ADMIN } from "../../store/audiences.js";
import type { CallRecord, RoundRecord } from "../../store/records.js";
import { requirementsOf } from "./votes.js";

/** Those who see any of these calls: the approvers that its rules name, else its owner and the admins. */
export function audienceOf(...calls: CallRecord[]): string[] {
  const members = calls.flatMap((call) => {
    const named = requirementsOf(call).flatMap((requirement) => requirement.approvers ?? []);
    return named.length > 0 ? named : [OWNER_OR_ADMIN];
  });
  return [...new Set(members)];
}

/** By the id of the round, and of each request and call. Empty where no rule names anybody, as is usual. */
export function audiencesOf({ id, requests, calls }: RoundRecord): Map<string, string[]> {
  const everybody = audienceOf(...calls);
  // An edit that named somebody may have been undone since, so a round that has had one is written again.
  const revised = requests.some((request) => request.revision > 1);
  if (!revised && everybody.every((member) => member === OWNER_OR_ADMIN)) return new Map();
  return new Map([
    [id, everybody],
    ...requests.map((each) => [each.id, audienceOf(...calls.filter((call) => each.calls.includes(call.id)))] as const),
    ...calls.map((call) => [call.id, audienceOf(call)] as const),
  ]);
}
