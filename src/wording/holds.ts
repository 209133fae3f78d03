// Why a call is held, and who must approve it. The names in these texts come from users, so each inbox escapes them.
import type { Requirement } from "../core/policy.js";
import type { CallCard, Outstanding, Shortfall } from "../core/request.js";
import { formatExactly } from "../text/duration.js";
import { clip } from "../text/visible.js";

const MAX_NAMES = 8;

/** Such as `ana, bob or cyd`. */
export function listNames(names: string[], joiner: "and" | "or"): string {
  const shown =
    names.length > MAX_NAMES ? [...names.slice(0, MAX_NAMES - 1), `${names.length - MAX_NAMES + 1} others`] : names;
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

/** It may quote the call. */
export function describeReason({ rule, file, line, reason, part }: CallCard["reasons"][number]): string {
  const place = file && line ? ` (${file}:${line})` : "";
  return `${rule}${place}${part ? `, as it ${clip(part, 120)}` : ""}${reason ? `. ${reason}` : ""}`;
}
