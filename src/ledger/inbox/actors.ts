// From whoever answers, as a host program or a sign-in names them, to the actor whose vote is stored.
import { type Caller, signInMethodOf } from "../../accounts/caller.js";
import { HoldpointError } from "../../core/errors.js";
import type { Person } from "../../core/inbox.js";
import { withoutChannel } from "../../core/person.js";
import type { Actor } from "../machine/state.js";
import { type Member, memberNamed } from "../machine/votes.js";

/** Somebody who has yet to be looked up among the accounts. */
export interface NamedActor extends Actor {
  /** Nobody has said which groups they are in. */
  byNameAlone?: boolean;
  /** When the account that they signed in with was made. It may have been removed or replaced since. */
  accountMadeAt?: number;
}

/** Somebody whom the host program names in `by`. It holds the store, so they may decide any owner's requests. */
export function namedByHost(person: Person, automatic = false): NamedActor {
  const { name: label, groups } = typeof person === "string" ? { name: person, groups: undefined } : person;
  const byNameAlone = !groups && !automatic;
  return { label, name: withoutChannel(label), groups: groups ?? [], admin: true, automatic, byNameAlone };
}

export function signedInAs(caller: Caller): NamedActor {
  if (caller.kind !== "person") throw new HoldpointError("forbidden", "A key cannot decide.");
  const { name, groups, admin, accountMadeAt } = caller;
  return { label: name, name, groups, admin, automatic: false, via: signInMethodOf(caller), accountMadeAt };
}

/** Adds the actor's account, if they have one. Undefined if that account is disabled, or is not the one they signed in with. */
export function lookUp({ byNameAlone, accountMadeAt, ...actor }: NamedActor, roster: Member[]): Actor | undefined {
  const member = memberNamed(actor.name, roster);
  const byAccount = accountMadeAt !== undefined && roster.length > 0;
  if (member?.disabled || (byAccount && member?.createdAt !== accountMadeAt)) return undefined;
  if (!member) return actor;
  const { createdAt, groups, admin } = member;
  return {
    ...actor,
    ...(byAccount ? { groups, admin } : byNameAlone && { groups }),
    account: { createdAt, groups, admin },
  };
}

export function requireActor(named: NamedActor, roster: Member[]): Actor {
  const actor = lookUp(named, roster);
  if (!actor) throw new HoldpointError("forbidden", `The account of ${named.name} is disabled or removed.`);
  return actor;
}
