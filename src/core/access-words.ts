// The terminal and the web inbox say these alike.
import type { AccessChange, Account, KeyScope } from "./access.js";
import type { Json } from "./json.js";

const DEEDS: Record<AccessChange["action"], string> = {
  "user.added": "added",
  "user.changed": "changed",
  "user.removed": "removed",
  "user.link_made": "made a sign-in link for",
  "user.password_set": "set the password of",
  "newcomer.dismissed": "dismissed the newcomer",
  "key.created": "made the key",
  "key.revoked": "revoked the key",
};

const FIELDS: Record<string, string> = {
  slack: "Slack id",
  sso: "single sign-on",
  ssoAdmin: "admin by the provider",
  ssoGroups: "the provider’s groups",
};

function spell(value: Json | undefined): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return [value ?? []].flat().join(", ") || "none";
}

/** What its author did, and a phrase for each field that changed. */
export function describeChange({ action, name, from, to = {} }: AccessChange): { deed: string; fields: string[] } {
  const fields = Object.entries(to).map(
    ([field, value]) => `${FIELDS[field] ?? field}: ${from ? `${spell(from[field])} → ` : ""}${spell(value)}`,
  );
  return { deed: `${DEEDS[action]} ${name}`, fields };
}

export function purposeOf(key: KeyScope): string {
  return key.scope === "metrics" ? "reads metrics" : `acts for ${key.scope === "owner" ? key.owner : "any owner"}`;
}

export function wayInOf({ sso, hasPassword }: Account): string {
  return sso ? "single sign-on" : hasPassword ? "password" : "link";
}

/** As people type a list: `finance, ops`. */
export function splitGroups(text: string): string[] {
  return text.split(",").flatMap((group) => group.trim() || []);
}

export function describeNewcomers(count: number): string {
  return `${count === 1 ? "1 person waits" : `${count} people wait`} to be admitted`;
}
