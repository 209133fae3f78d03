import type { Account } from "../core/access.js";
import type { JsonObject } from "../core/json.js";
import type { AccountRecord } from "../store/accounts.js";
import { isoTime } from "../text/duration.js";

export function accountView(account: AccountRecord): Account {
  const { name, admin, groups, disabled = false, slack, sso, password, createdAt } = account;
  const hasPassword = password !== undefined;
  return { name, admin, groups, disabled, slack, sso, hasPassword, createdAt: isoTime(createdAt) };
}

function recorded({ admin, groups, disabled, slack, sso }: Partial<AccountRecord> = {}): JsonObject {
  return {
    admin: admin ?? false,
    groups: groups ?? [],
    disabled: disabled ?? false,
    slack: slack ?? null,
    sso: sso ? `${sso.label} (${sso.id.slice(0, 8)})` : null,
    ssoAdmin: sso?.admin ?? false,
    ssoGroups: sso?.groups ?? [],
  };
}

/** The fields that differ, for the record of changes. */
export function difference(
  before: AccountRecord | undefined,
  after: AccountRecord,
): { from: JsonObject; to: JsonObject } | undefined {
  const [from, to] = [recorded(before), recorded(after)];
  for (const field of Object.keys(to)) {
    if (JSON.stringify(from[field]) !== JSON.stringify(to[field])) continue;
    delete from[field];
    delete to[field];
  }
  return Object.keys(to).length > 0 ? { from, to } : undefined;
}
