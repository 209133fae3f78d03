// Who may decide a call, and whether the votes that it has are enough.
import { isAnonymous, isSamePerson, personKey } from "../../core/person.js";
import type { Requirement } from "../../core/policy.js";
import type { Actor, CallState, Vote } from "./state.js";

export type Voter = Pick<Actor, "name" | "groups" | "admin"> & { automatic?: boolean };

/** An account, as far as voting goes. */
export interface Member extends Voter {
  disabled: boolean;
  createdAt: number;
}

/** The `require` rules that matched when the call was asked, and any that an edit brought, with their escalations. */
export function requirementsOf(call: CallState, more = call.assessment?.verdict.requirements ?? []): Requirement[] {
  const { requirements, escalated } = call;
  if (!escalated) return distinctRequirements(requirements, more);
  const widen = (each: Requirement): Requirement =>
    escalated.includes(requirementKey(each)) ? { ...each, escalatedTo: each.escalate?.to } : each;
  return distinctRequirements(requirements.map(widen), more.map(widen));
}

/** The key holds all of the rule's terms, so that a child's rule of the same name cannot escalate its parent's. */
export function requirementKey({ escalatedTo: _, ...terms }: Requirement): string {
  return JSON.stringify(terms);
}

export function yetToEscalate(call: CallState): Requirement[] {
  return requirementsOf(call).filter(({ escalate, escalatedTo }) => escalate && !escalatedTo);
}

/** The people and groups that escalations have added to these rules. */
export function escalatedToOf(requirements: Requirement[]): string[] {
  return requirements.flatMap(({ escalatedTo }) => escalatedTo ?? []);
}

export function distinctRequirements(some: readonly Requirement[], more: readonly Requirement[]): Requirement[] {
  if (some.length + more.length === 0) return [];
  return [...new Map([...some, ...more].map((each) => [JSON.stringify(each), each])).values()];
}

/** Everybody that these rules name. */
export function approversOf(requirements: Requirement[]): string[] {
  return [...new Set(requirements.flatMap(({ approvers }) => approvers ?? []))];
}

/** Those who approved, as the audit trail names them. */
export function votersOf({ votes }: CallState): string {
  return votes.map(({ actor }) => actor.label).join(", ");
}

export function isNamed(voter: Voter, approvers: string[]): boolean {
  return approvers.some((name) => name === voter.name || voter.groups.includes(name));
}

function countsToward(voter: Voter, requirement: Requirement, owner: string): boolean {
  const { approvers, escalatedTo = [], quorum, notOwner } = requirement;
  if (voter.automatic || (isAnonymous(voter) && (quorum > 1 || notOwner))) return false;
  return (
    (!approvers || isNamed(voter, [...approvers, ...escalatedTo])) && !(notOwner && isSamePerson(voter.name, owner))
  );
}

/** The approvers that a rule names decide a call; else its owner or an admin does. An escalation adds to either. */
export function mayDecide(voter: Voter, call: CallState, owner: string): boolean {
  const requirements = requirementsOf(call);
  if (isNamed(voter, escalatedToOf(requirements))) return true;
  const named = approversOf(requirements);
  return named.length > 0 ? isNamed(voter, named) : voter.admin || voter.name === owner;
}

/** False where the approval could count toward nothing. Such a person may still deny. */
export function mayApprove(voter: Voter, call: CallState, owner: string): boolean {
  const requirements = requirementsOf(call);
  return requirements.length === 0 || requirements.some((each) => countsToward(voter, each, owner));
}

/** Those whose votes count toward this requirement. An editor's does not, if the edit sent the call to others. */
export function votersFor(call: CallState, requirement: Requirement, owner: string): Actor[] {
  return call.votes
    .map(({ actor }) => actor)
    .filter((actor) => mayDecide(actor, call, owner) && countsToward(actor, requirement, owner));
}

export function isApproved(call: CallState, owner: string, requirements = requirementsOf(call)): boolean {
  return (
    call.votes.some(({ actor }) => mayDecide(actor, call, owner)) &&
    requirements.every((each) => votersFor(call, each, owner).length >= each.quorum)
  );
}

/** The account of exactly this name, or else a disabled one whose name differs only in case or Unicode form. */
export function memberNamed(name: string, roster: Member[]): Member | undefined {
  if (roster.length === 0) return undefined;
  const key = personKey(name);
  return (
    roster.find((member) => member.name === name) ??
    roster.find((member) => member.disabled && personKey(member.name) === key)
  );
}

/** The vote without the rights that its account has lost since. Rights that a host app gave cannot be checked here. */
function withCurrentRights(vote: Vote, roster: Member[]): Vote | undefined {
  const { actor } = vote;
  const [then, now] = [actor.account, memberNamed(actor.name, roster)];
  if (now?.disabled) return undefined;
  if (!then) return vote;
  // A new account of the same name may be somebody else.
  if (now?.createdAt !== then.createdAt) return undefined;
  const groups = actor.groups.filter((group) => now.groups.includes(group) || !then.groups.includes(group));
  const admin = actor.admin && (now.admin || !then.admin);
  if (groups.length === actor.groups.length && admin === actor.admin) return vote;
  return { ...vote, actor: { ...actor, groups, admin } };
}

/** The call with only the votes that still stand. It is the same object if nothing has changed. */
export function withValidVotes(call: CallState, owner: string, roster: Member[]): CallState {
  if (requirementsOf(call).length === 0) return call;
  const votes = call.votes.flatMap((vote) => {
    const valid = withCurrentRights(vote, roster);
    if (valid === vote) return vote;
    return valid && mayDecide(valid.actor, call, owner) ? valid : [];
  });
  return call.votes.every((vote, index) => vote === votes[index]) ? call : { ...call, votes };
}
