import { isSamePerson } from "../../core/person.js";
import type { Requirement } from "../../core/policy.js";
import type { Actor, CallRecord } from "../../store/records.js";

/** Those that held when the call was asked, and any that an edit brought. */
export function requirementsOf(call: CallRecord, more = call.assessment?.verdict.requirements ?? []): Requirement[] {
  if (call.requirements.length + more.length === 0) return [];
  return [...new Map([...call.requirements, ...more].map((each) => [JSON.stringify(each), each])).values()];
}

export type Voter = Pick<Actor, "name" | "groups" | "admin"> & { automatic?: boolean };

/** Everybody that these rules name. */
export function approversOf(requirements: Requirement[]): string[] {
  return [...new Set(requirements.flatMap(({ approvers }) => approvers ?? []))];
}

export function isNamed(voter: Voter, approvers: string[]): boolean {
  return approvers.some((name) => name === voter.name || voter.groups.includes(name));
}

/** A person's approver whose reply has no `by`. They might be the owner, or somebody who has voted already. */
export function isAnonymous({ name }: Voter): boolean {
  return name.startsWith("person:");
}

function countsToward(voter: Voter, { approvers, quorum, notOwner }: Requirement, owner: string): boolean {
  if (voter.automatic || (isAnonymous(voter) && (quorum > 1 || notOwner))) return false;
  return (!approvers || isNamed(voter, approvers)) && !(notOwner && isSamePerson(voter.name, owner));
}

/** The approvers that a rule names decide a call; else its owner or an admin does. */
export function mayDecide(voter: Voter, call: CallRecord, owner: string): boolean {
  const named = approversOf(requirementsOf(call));
  return named.length > 0 ? isNamed(voter, named) : voter.admin || voter.name === owner;
}

/** False where the approval could count toward nothing. Such a person may still deny. */
export function mayApprove(voter: Voter, call: CallRecord, owner: string): boolean {
  const requirements = requirementsOf(call);
  return requirements.length === 0 || requirements.some((each) => countsToward(voter, each, owner));
}

/** Those whose votes count toward this requirement. An editor's does not, if the edit took the call out of their hands. */
export function votersFor(call: CallRecord, requirement: Requirement, owner: string): Actor[] {
  return call.votes
    .map(({ actor }) => actor)
    .filter((actor) => mayDecide(actor, call, owner) && countsToward(actor, requirement, owner));
}

export function isApproved(call: CallRecord, owner: string, requirements = requirementsOf(call)): boolean {
  return (
    call.votes.some(({ actor }) => mayDecide(actor, call, owner)) &&
    requirements.every((each) => votersFor(call, each, owner).length >= each.quorum)
  );
}
