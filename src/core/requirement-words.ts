// One wording for every inbox. The names in it are text from users, so each inbox makes it inert.
import { formatExactly } from "./duration.js";
import type { Requirement } from "./policy.js";
import type { Outstanding, Shortfall } from "./request.js";

const MOST_NAMES = 8;

/** Such as `ana, bob or cyd`. */
export function listNames(names: string[], joiner: "and" | "or"): string {
  const shown =
    names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES - 1), `${names.length - MOST_NAMES + 1} others`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${joiner} ${shown.at(-1)}` : shown.join("");
}

/** Such as `2 people from finance, not the owner`. */
export function describeRequirement({ quorum, approvers, notOwner, escalate, escalatedTo }: Requirement): string {
  const when = escalatedTo ? "escalated" : escalate && `escalates after ${formatExactly(escalate.afterMs)}`;
  const more = escalate ? ` (${when} to ${listNames(escalate.to, "or")})` : "";
  const from = approvers ? ` from ${listNames(approvers, "or")}` : "";
  return `${quorum === 1 ? "1 person" : `${quorum} people`}${from}${notOwner ? ", not the owner" : ""}${more}`;
}

/** Such as `1 more, from cyd or dee`. */
export function describeOutstanding({ more, quorum, people, approvers, notOwner, escalatedTo }: Outstanding): string {
  const count = more < quorum ? `${more} more` : `${more} ${more === 1 ? "approval" : "approvals"}`;
  if (people && people.length >= more)
    return `${count}, from ${listNames(people, people.length > more ? "or" : "and")}`;
  const named = approvers ? listNames(approvers, "or") : notOwner ? "the admins" : "the owner or the admins";
  return `${count}, from ${[named, ...(escalatedTo ?? [])].join(" or ")}${notOwner ? ", not the owner" : ""}`;
}

export function describeShortfall({ rule, cause, requests }: Shortfall): string {
  const waiting = requests === 0 ? "" : ` ${requests === 1 ? "1 request waits" : `${requests} requests wait`} on it.`;
  return `Too few approvers for "${rule}". ${cause}${waiting}`;
}
