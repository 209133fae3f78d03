// The accounts have a say only in calls under a `require` rule, so no other call pays for reading them.
import { rightsOf } from "../../core/access.js";
import { personKey } from "../../core/person.js";
import { allAccounts } from "../../store/accounts.js";
import type { CallRecord, Vote } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import type { Member } from "./outstanding.js";
import { mayDecide, requirementsOf } from "./votes.js";

export async function loadRoster(tx: Transaction): Promise<Member[]> {
  return (await allAccounts(tx)).map((account) => {
    const { name, createdAt, disabled = false } = account;
    return { name, createdAt, disabled, ...rightsOf(account) };
  });
}

/** Gives the accounts, or none where they have no bearing on these calls. */
export type RosterReader = (calls: CallRecord[]) => Promise<Member[]>;

/** Reads them at most once. */
export function rosterReader(tx: Transaction): RosterReader {
  let roster: Promise<Member[]> | undefined;
  return async (calls) => {
    if (calls.every((call) => requirementsOf(call).length === 0)) return [];
    roster ??= loadRoster(tx);
    return roster;
  };
}

/** The account of exactly this name or, to bar somebody, a disabled one whose name is another form of it. */
export function memberNamed(name: string, roster: Member[]): Member | undefined {
  const key = personKey(name);
  return (
    roster.find((member) => member.name === name) ??
    roster.find((member) => member.disabled && personKey(member.name) === key)
  );
}

/** The vote without the rights that its account has lost since. What a host vouched for, only the host knows. */
function asItStands(vote: Vote, roster: Member[]): Vote | undefined {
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
export function withStandingVotes(call: CallRecord, owner: string, roster: Member[]): CallRecord {
  if (requirementsOf(call).length === 0) return call;
  const votes = call.votes.flatMap((vote) => {
    const standing = asItStands(vote, roster);
    if (standing === vote) return vote;
    return standing && mayDecide(standing.actor, call, owner) ? standing : [];
  });
  return call.votes.every((vote, index) => vote === votes[index]) ? call : { ...call, votes };
}
