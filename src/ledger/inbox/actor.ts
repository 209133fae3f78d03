import type { Person } from "../../core/inbox.js";
import type { Actor } from "../../store/records.js";

/** `cli:ana` and `ana` are one person, who must never count twice. */
const CHANNEL = /^cli:(?=.)/;

/** Somebody that the host program vouches for. It holds the store, so they may decide any owner's requests. */
export function vouchedFor(person: Person, automatic = false): Actor {
  const { name: label, groups = [] } = typeof person === "string" ? { name: person } : person;
  return { label, name: label.replace(CHANNEL, ""), groups, admin: true, automatic };
}
