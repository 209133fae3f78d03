import { type AccessChange, type Account, type Newcomer, rightsOf } from "../core/access.js";
import { visible } from "../text/visible.js";
import { describeChange, wayInOf } from "../wording/access.js";
import { age, table } from "./print.js";

export function accountTable(accounts: Account[]): string[] {
  if (accounts.length === 0) return ["There are no users. The first start of holdpoint serve makes an admin."];
  const rows = accounts.map((account) => {
    const { admin, groups } = rightsOf(account);
    const wayIn = account.disabled ? "disabled" : wayInOf(account);
    return [account.name, admin ? "yes" : "no", wayIn, account.slack ?? "", groups.join(", ")];
  });
  return table(["NAME", "ADMIN", "SIGN-IN", "SLACK", "GROUPS"], rows);
}

export function newcomerTable(newcomers: Newcomer[]): string[] {
  if (newcomers.length === 0) return ["Nobody waits to be admitted."];
  const rows = newcomers.map(({ id, seenAt, label, verified, admin, groups }) => [
    id.slice(0, 8),
    age(seenAt),
    verified ? "yes" : "no",
    admin ? "yes" : "no",
    label,
    groups.join(", "),
  ]);
  return table(["ID", "AGE", "VERIFIED", "ADMIN", "CALLED", "GROUPS"], rows);
}

/** Not a table, which would cut a long line. */
export function changeLines(changes: AccessChange[]): string[] {
  if (changes.length === 0) return ["Nothing has been changed."];
  return changes.map((change) => {
    const { deed, fields } = describeChange(change);
    return visible(`${change.at}  ${change.by} ${deed}${fields.length > 0 ? ` (${fields.join("; ")})` : ""}`);
  });
}
