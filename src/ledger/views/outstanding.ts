// What a call still waits for, and whether the accounts could give it. It informs people, and decides nothing.
import { isSamePerson, personKey } from "../../core/person.js";
import type { Requirement } from "../../core/policy.js";
import type { Outstanding } from "../../core/request.js";
import { listNames } from "../../wording/holds.js";
import type { CallState } from "../machine/state.js";
import {
  approversOf,
  escalatedToOf,
  isNamed,
  type Member,
  requirementsOf,
  type Voter,
  votersFor,
} from "../machine/votes.js";

const namesOf = (voters: Voter[]): string[] => voters.map(({ name }) => name);

/** Who among the accounts could give the votes that a requirement lacks. */
export function prospectsOf(
  requirement: Requirement,
  roster: Member[],
  owner: string,
  voters: Voter[] = [],
): Pick<Outstanding, "people" | "unmeetable"> {
  if (roster.length === 0) return {};
  const { approvers, escalatedTo = [], quorum, notOwner } = requirement;
  const asked = roster.filter(
    (each) => isNamed(each, escalatedTo) || (approvers ? isNamed(each, approvers) : each.admin || each.name === owner),
  );
  if (approvers && asked.length === 0) {
    return { people: [], unmeetable: `No user or group is named ${listNames(approvers, "or")}.` };
  }
  const isLeftOut = ({ name }: Member): boolean => notOwner && isSamePerson(name, owner);
  const voted = new Set(namesOf(voters).map(personKey));
  const able = asked.filter((each) => !each.disabled && !isLeftOut(each) && !voted.has(personKey(each.name)));
  const people = namesOf(able);
  if (voters.length + new Set(people.map(personKey)).size >= quorum) return { people };

  const all = [...namesOf(voters), ...people];
  const disabled = namesOf(asked.filter((each) => each.disabled));
  const sentences = [
    `It takes ${quorum === 1 ? "1 person" : `${quorum} people`}, and ${all.length > 0 ? `only ${listNames(all, "and")}` : "no user"} can approve.`,
    !approvers && "The rule names no approvers, so it goes to the owner and the admins.",
    asked.some(isLeftOut) && `${owner} is the owner, and is left out.`,
    disabled.length > 0 && `${listNames(disabled, "and")} ${disabled.length > 1 ? "are" : "is"} disabled.`,
    new Set(people.map(personKey)).size < people.length && "Names that differ only in case or form count once.",
  ];
  return { people, unmeetable: sentences.filter(Boolean).join(" ") };
}

export function outstandingOf(call: CallState, owner: string, roster: Member[] = []): Outstanding[] {
  const requirements = requirementsOf(call);
  const named = approversOf(requirements);
  return requirements.flatMap((each) => {
    const voters = votersFor(call, each, owner);
    if (voters.length >= each.quorum) return [];
    // Only those whom some rule names see the call, so a rule that names nobody is left to them as well.
    const requirement = { ...each };
    if (!each.approvers && named.length > 0) requirement.approvers = named;
    if (!each.approvers && call.escalated) requirement.escalatedTo = escalatedToOf(requirements);
    return { ...requirement, more: each.quorum - voters.length, ...prospectsOf(requirement, roster, owner, voters) };
  });
}
