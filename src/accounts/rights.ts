// A rule's `approvers` names people and groups alike, so no name may be both.
import { rightsOf } from "../core/access.js";
import { HoldpointError } from "../core/errors.js";
import { requireName } from "../core/names.js";
import { personKey } from "../core/person.js";
import type { AccountRecord } from "../store/accounts.js";
import { visible } from "../text/visible.js";

/** A name stands in the audit trail, where it must not pass for another's, or for a channel such as `cli:ana`. */
function isPlainName(name: string): boolean {
  return name === name.trim() && name === visible(name) && !/[:,]/.test(name);
}

function checkName(name: string, what: string): string {
  if (isPlainName(requireName(name, what))) return name;
  const message = `${what} cannot hold a colon, a comma, a hidden character or outer spaces.`;
  throw new HoldpointError("invalid_input", message);
}

/** A provider's people are named by address, so one who has yet to sign in is safe from a group of their name. */
export function mayNameGroup(group: string, accounts: { name: string }[]): boolean {
  return !group.includes("@") && !accounts.some((account) => account.name === group);
}

export function checkGroups(groups: string[], accounts: AccountRecord[]): string[] {
  for (const group of groups) {
    if (mayNameGroup(checkName(group, "A group's name"), accounts)) continue;
    const message = `The group ${group} would pass for a person. A group has no @, and no user's name.`;
    throw new HoldpointError("invalid_input", message);
  }
  return [...new Set(groups)];
}

/** It stands in a URL's path, where dots alone mean something else. */
export function checkPathName(name: string, what: string): string {
  if (!/^\.+$/.test(requireName(name, what))) return name;
  throw new HoldpointError("invalid_input", `${what} cannot be dots alone.`);
}

export function checkNewName(name: string, accounts: AccountRecord[]): string {
  checkName(checkPathName(name, "A user's name"), "A user's name");
  const taken = accounts.find((account) => personKey(account.name) === personKey(name));
  if (taken) throw new HoldpointError("already_exists", `There is already a user ${taken.name}.`);
  if (!accounts.some((account) => rightsOf(account).groups.includes(name))) return name;
  throw new HoldpointError("already_exists", `There is a group ${name}, which a user of that name would pass for.`);
}
