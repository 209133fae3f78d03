import { OWNER_OR_ADMIN } from "../../store/audiences.js";
import type { CallRecord, RoundRecord } from "../../store/records.js";
import { approversOf, requirementsOf } from "./votes.js";

/** Those who see any of these calls: the approvers that its rules name, else its owner and the admins. */
export function audienceOf(...calls: CallRecord[]): string[] {
  const members = calls.flatMap((call) => {
    const named = approversOf(requirementsOf(call));
    return named.length > 0 ? named : [OWNER_OR_ADMIN];
  });
  return [...new Set(members)];
}

/**
 * By the id of the round, and of each request and call. Empty where no call is under a `require` rule, as is usual.
 * So the requests that have requirements can be found without reading the others.
 */
export function audiencesOf({ id, requests, calls }: RoundRecord): Map<string, string[]> {
  // An edit that named somebody may have been undone since, so a round that has had one is written again.
  const revised = requests.some((request) => request.revision > 1);
  if (!revised && calls.every((call) => requirementsOf(call).length === 0)) return new Map();
  return new Map([
    [id, audienceOf(...calls)],
    ...requests.map((each) => [each.id, audienceOf(...calls.filter((call) => each.calls.includes(call.id)))] as const),
    ...calls.map((call) => [call.id, audienceOf(call)] as const),
  ]);
}
