import { HoldpointError } from "../../core/errors.js";
import type { Person } from "../../core/inbox.js";
import { withoutChannel } from "../../core/person.js";
import type { Actor } from "../../store/records.js";
import type { Member } from "../round/outstanding.js";
import { memberNamed } from "../round/roster.js";

/** Somebody who has yet to be looked up among the accounts. */
export interface Visitor extends Actor {
  /** `name`: nobody has said which groups they are in. `sign-in`: they had an account a moment ago. */
  knownBy?: "name" | "sign-in";
}

/** Somebody that the host program vouches for. It holds the store, so they may decide any owner's requests. */
export function vouchedFor(person: Person, automatic = false): Visitor {
  const { name: label, groups } = typeof person === "string" ? { name: person, groups: undefined } : person;
  const knownBy = groups || automatic ? undefined : "name";
  return { label, name: withoutChannel(label), groups: groups ?? [], admin: true, automatic, knownBy };
}

/** Ties them to their account, if they have one. Undefined if it bars them. */
export function lookUp({ knownBy, ...actor }: Visitor, roster: Member[]): Actor | undefined {
  const member = memberNamed(actor.name, roster);
  if (member?.disabled || (!member && knownBy === "sign-in" && roster.length > 0)) return undefined;
  if (!member) return actor;
  const { createdAt, groups, admin } = member;
  return { ...actor, groups: knownBy ? groups : actor.groups, account: { createdAt, groups, admin } };
}

export function requireActor(visitor: Visitor, roster: Member[]): Actor {
  const actor = lookUp(visitor, roster);
  if (!actor) throw new HoldpointError("forbidden", `The account of ${visitor.name} is disabled or removed.`);
  return actor;
}
