import type { Requirement } from "../../core/policy.js";
import type { Actor, CallRecord } from "../../store/records.js";

/** Those that held when the call was asked, and any that an edit brought. */
export function requirementsOf(call: CallRecord, more = call.assessment?.verdict.requirements ?? []): Requirement[] {
  return [...new Map([...call.requirements, ...more].map((each) => [JSON.stringify(each), each])).values()];
}

function isNamed(actor: Actor, { approvers }: Requirement): boolean {
  return !approvers || approvers.some((name) => name === actor.name || actor.groups.includes(name));
}

function countsToward(actor: Actor, requirement: Requirement, owner: string): boolean {
  return !actor.automatic && isNamed(actor, requirement) && !(requirement.notOwner && actor.name === owner);
}

/** The approvers that a rule names decide a call; else its owner or an admin does. */
export function mayDecide(actor: Actor, call: CallRecord, owner: string): boolean {
  const routed = requirementsOf(call).filter((requirement) => requirement.approvers);
  return routed.length > 0 ? routed.some((each) => isNamed(actor, each)) : actor.admin || actor.name === owner;
}

/** False where the approval could count toward nothing. Such a person may still deny. */
export function mayApprove(actor: Actor, call: CallRecord, owner: string): boolean {
  const requirements = requirementsOf(call);
  return requirements.length === 0 || requirements.some((each) => countsToward(actor, each, owner));
}

export function isApproved(call: CallRecord, owner: string, requirements = requirementsOf(call)): boolean {
  const isMet = (requirement: Requirement): boolean =>
    call.votes.filter(({ actor }) => countsToward(actor, requirement, owner)).length >= requirement.quorum;
  return call.votes.length > 0 && requirements.every(isMet);
}
