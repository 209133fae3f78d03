// How the terminal and the web inbox describe accounts, keys and failed sign-ins.
import type { AccessChange, Account, KeyScope } from "../core/access.js";
import type { Json } from "../core/json.js";

const ACTIONS: Record<AccessChange["action"], string> = {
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

function formatValue(value: Json | undefined): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return [value ?? []].flat().join(", ") || "none";
}

/** What its author did, and a phrase for each field that changed. */
export function describeChange({ action, name, from, to = {} }: AccessChange): { deed: string; fields: string[] } {
  const fields = Object.entries(to).map(
    ([field, value]) =>
      `${FIELDS[field] ?? field}: ${from ? `${formatValue(from[field])} → ` : ""}${formatValue(value)}`,
  );
  return { deed: `${ACTIONS[action]} ${name}`, fields };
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

/** Why single sign-on let nobody in. Only the code travels in the address, so a link cannot put words on the page. */
export const SSO_REFUSALS = {
  unavailable: "The sign-in provider cannot be reached. Try again in a moment.",
  expired: "That sign-in took too long, or was begun in another tab or browser. Try again.",
  declined: "The provider did not sign you in.",
  failed: "The provider’s answer could not be accepted. The server’s log says why.",
  not_allowed: "Your account at the provider is not one that may use this Holdpoint. Ask an admin.",
  too_many_groups:
    "You are in more groups than the provider will list. Ask an admin to have it send only those that Holdpoint uses.",
  disabled: "Your account is disabled. Ask an admin.",
  waiting: "An admin must first confirm who you are. Ask one to admit you, and then sign in again.",
} as const;

export type SsoRefusal = keyof typeof SSO_REFUSALS;
