// Accounts and keys, as admins see them.
import type { JsonObject } from "./json.js";

/** Who somebody is at an OpenID provider, and what it said of them when they last signed in. */
export interface ProvidedIdentity {
  /** A digest of the issuer and the subject. */
  id: string;
  issuer: string;
  /** What the provider calls them. It never leads to an account. */
  label: string;
  groups: string[];
  admin: boolean;
}

export interface Account {
  name: string;
  /** These two are as admins set them. The provider's, under `sso`, count as well. */
  admin: boolean;
  groups: string[];
  disabled: boolean;
  /** A Slack member id. */
  slack?: string;
  sso?: ProvidedIdentity;
  hasPassword: boolean;
  createdAt: string;
}

/** What is left out stays as it is, and null takes away. */
export interface AccountChange {
  admin?: boolean;
  groups?: string[];
  disabled?: boolean;
  slack?: string | null;
  sso?: null;
}

/** A change that is only being considered. */
export type TriedChange = AccountChange & { removed?: boolean };

export type NewAccount = Pick<AccountChange, "admin" | "groups" | "slack">;

/** Somebody whom a provider vouches for, and who has no account until an admin says who they are. */
export interface Newcomer extends ProvidedIdentity {
  /** The provider stands behind `label`. Without this, they may have chosen it themselves. */
  verified: boolean;
  seenAt: string;
}

/** The account that is theirs already, or the name of a new one. */
export type Admission = { account: string } | { name: string };

/** What a key may be used for. */
export type KeyScope = { scope: "owner"; owner: string } | { scope: "any-owner" } | { scope: "metrics" };

export type Key = KeyScope & { name: string; createdAt: string };

export const ACCESS_ACTIONS = [
  "user.added",
  "user.changed",
  "user.removed",
  "user.link_made",
  "user.password_set",
  "newcomer.dismissed",
  "key.created",
  "key.revoked",
] as const;

export interface AccessChange {
  at: string;
  by: string;
  action: (typeof ACCESS_ACTIONS)[number];
  /** Of the account or the key. */
  name: string;
  /** The fields that changed, as they were and as they became. */
  from?: JsonObject;
  to?: JsonObject;
}

/** What admins gave, together with what the provider last said. */
export function rightsOf(account: Pick<Account, "admin" | "groups" | "sso">): Pick<Account, "admin" | "groups"> {
  const { admin, groups, sso } = account;
  return { admin: admin || (sso?.admin ?? false), groups: [...new Set([...groups, ...(sso?.groups ?? [])])] };
}
