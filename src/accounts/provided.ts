import type { ProvidedIdentity } from "../core/access.js";
import { digest } from "../core/fingerprint.js";
import { personKey } from "../core/person.js";
import { type AccountRecord, allAccounts, loadAccount, saveAccount } from "../store/accounts.js";
import { allNewcomers, deleteNewcomer, saveNewcomer } from "../store/newcomers.js";
import { deleteSignInsOf } from "../store/sign-ins.js";
import type { Store, Transaction } from "../store/store.js";
import { difference } from "./account-view.js";
import { changeAccess, type RecordChange } from "./changes.js";
import { mayNameGroup } from "./rights.js";
import { issue } from "./sign-ins.js";

const MAX_NEWCOMERS = 500;

/** What a provider said of somebody who has just signed in there. */
export interface SsoProfile extends Omit<ProvidedIdentity, "id"> {
  subject: string;
  /** `label` is an address that the provider stands behind, and so may name an account. */
  verified: boolean;
  /** The server's settings let them in. */
  allowed: boolean;
  /** They are in more groups than the provider will list, so `groups` is empty and untrue. */
  groupsWithheld?: boolean;
}

type ProvidedSignIn =
  | { token: string }
  | { refusal: "not_allowed" | "disabled" | "too_many_groups" }
  | { refusal: "waiting"; newcomer: string };

/** Saves the account as this identity's, and notes what that changed. */
export async function linkIdentity(
  tx: Transaction,
  recordChange: RecordChange,
  account: AccountRecord,
  { identity, accounts }: { identity: ProvidedIdentity; accounts: AccountRecord[] },
): Promise<AccountRecord> {
  const { id, issuer, label, admin } = identity;
  const groups = identity.groups.filter((group) => mayNameGroup(group, [account, ...accounts]));
  // A password would go on working after the provider had dropped them.
  const bound = { ...account, sso: { id, issuer, label, groups, admin }, password: undefined };
  await saveAccount(tx, bound);
  await deleteNewcomer(tx, id);
  const { name } = account;
  const isNew = !accounts.some((each) => each.name === name);
  const fields = difference(account, bound);
  if (isNew) recordChange({ action: "user.added", name, to: fields?.to });
  else if (fields) recordChange({ action: "user.changed", name, ...fields });
  return bound;
}

/** Any account that is not this provider's may be theirs already, and a second would count twice in a quorum. */
function isCertainlyNew({ issuer, label, verified }: SsoProfile, accounts: AccountRecord[]): boolean {
  const isOther = ({ name, sso }: AccountRecord): boolean =>
    sso?.issuer === issuer && sso.label !== label && personKey(name) !== personKey(label);
  return verified && accounts.every(isOther);
}

/** An account is found by issuer and subject alone. No other claim ever leads to one. */
export function signInWithProvider(store: Store, profile: SsoProfile): Promise<ProvidedSignIn> {
  const { issuer, subject, label, verified, allowed } = profile;
  const rights = allowed ? { groups: profile.groups, admin: profile.admin } : { groups: [], admin: false };
  const identity = { id: digest([issuer, subject.toWellFormed()]), issuer, label, ...rights };
  return changeAccess<ProvidedSignIn>(store, { name: `sso:${new URL(issuer).host}` }, async (tx, recordChange) => {
    const accounts = await allAccounts(tx);
    const known = accounts.find(({ sso }) => sso?.id === identity.id);
    // Going on would wipe their groups, and keeping those could keep a right that the provider has taken away.
    const restsOnGroups = !allowed || Boolean(known?.sso?.admin || known?.sso?.groups.length);
    if (profile.groupsWithheld && restsOnGroups) return { refusal: "too_many_groups" };
    if (known) {
      await loadAccount(tx, known.name, true);
      await linkIdentity(tx, recordChange, known, { identity, accounts });
      if (known.disabled) return { refusal: "disabled" };
      if (allowed) return { token: await issue(tx, known.name, "by-provider") };
      await deleteSignInsOf(tx, known.name);
    }
    if (!allowed) {
      await deleteNewcomer(tx, identity.id);
      return { refusal: "not_allowed" };
    }
    if (isCertainlyNew(profile, accounts)) {
      await linkIdentity(
        tx,
        recordChange,
        { name: label, admin: false, groups: [], createdAt: tx.now },
        { identity, accounts },
      );
      return { token: await issue(tx, label, "by-provider") };
    }
    await saveNewcomer(tx, { ...identity, verified, seenAt: tx.now });
    for (const { id } of (await allNewcomers(tx)).slice(MAX_NEWCOMERS)) await deleteNewcomer(tx, id);
    return { refusal: "waiting", newcomer: identity.id };
  });
}
