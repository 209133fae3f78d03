// The accounts matter only to calls under a `require` rule, so no other call pays for reading them.
import { rightsOf } from "../../core/access.js";
import { type AccountRecord, accountsWithVersion } from "../../store/accounts.js";
import type { Session } from "../../store/store.js";
import type { CallState } from "../machine/state.js";
import { type Member, requirementsOf } from "../machine/votes.js";

export interface Roster {
  members: Member[];
  /** Absent where the accounts were not read. */
  version?: string;
}

export function memberOf(account: AccountRecord): Member {
  const { name, createdAt, disabled = false } = account;
  return { name, createdAt, disabled, ...rightsOf(account) };
}

export async function loadRoster(session: Session): Promise<Roster> {
  const { accounts, version } = await accountsWithVersion(session);
  return { members: accounts.map(memberOf), version };
}

/** Gives the accounts, or none where they have no bearing on these calls. */
export type RosterReader = (calls: CallState[]) => Promise<Roster>;

/** Reads them at most once. */
export function rosterReader(session: Session): RosterReader {
  let roster: Promise<Roster> | undefined;
  return async (calls) => {
    if (calls.every((call) => requirementsOf(call).length === 0)) return { members: [] };
    roster ??= loadRoster(session);
    return roster;
  };
}
