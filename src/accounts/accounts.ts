import { type Account, type AccountChange, type NewAccount, rightsOf } from "../core/access.js";
import { HoldpointError, notFound } from "../core/errors.js";
import { isName } from "../core/names.js";
import { isSamePerson } from "../core/person.js";
import { type AccountRecord, allAccounts, deleteAccount, loadAccount, saveAccount } from "../store/accounts.js";
import { deleteSignInsOf, forgetAttempts, loadSignIn, setSignInKind } from "../store/sign-ins.js";
import type { Store, Transaction } from "../store/store.js";
import { accountView, difference } from "./account-view.js";
import { type Author, changeAccess } from "./changes.js";
import { hashPassword } from "./passwords.js";
import { checkGroups, checkNewName } from "./rights.js";
import { attemptsOf, issue } from "./sign-ins.js";
import { digestOfToken } from "./tokens.js";

function checkSlackId(id: string, others: AccountRecord[]): string {
  if (!/^[UW][A-Z0-9]{2,30}$/.test(id)) {
    const message = "A Slack member id looks like U012AB3CD. It is in their Slack profile, under Copy member ID.";
    throw new HoldpointError("invalid_input", message);
  }
  const holder = others.find((account) => account.slack === id);
  if (holder) throw new HoldpointError("already_exists", `The Slack member id ${id} belongs to ${holder.name}.`);
  return id;
}

function withChange(account: AccountRecord, change: AccountChange, accounts: AccountRecord[]): AccountRecord {
  const { admin = account.admin, disabled = account.disabled, groups, slack = account.slack } = change;
  const others = accounts.filter(({ name }) => name !== account.name);
  return {
    ...account,
    admin,
    disabled,
    groups: groups ? checkGroups(groups, [account, ...others]) : account.groups,
    slack: slack === null || slack === undefined ? undefined : checkSlackId(slack, others),
    sso: change.sso === null ? undefined : account.sso,
  };
}

export async function requireAccount(tx: Transaction, name: string): Promise<AccountRecord> {
  const account = isName(name) ? await loadAccount(tx, name, true) : undefined;
  if (!account) throw notFound("user", name);
  return account;
}

export async function addAccount(
  store: Store,
  name: string,
  given: NewAccount & { password?: string },
  author?: Author,
): Promise<Account> {
  const password = given.password === undefined ? undefined : await hashPassword(given.password);
  return changeAccess(store, author, async (tx, recordChange) => {
    const accounts = await allAccounts(tx);
    const blank = { name: checkNewName(name, accounts), admin: false, groups: [], password, createdAt: tx.now };
    const account = withChange(blank, given, accounts);
    await saveAccount(tx, account);
    recordChange({ action: "user.added", name, to: difference(undefined, account)?.to });
    return accountView(account);
  });
}

/** Where there is no admin yet, makes one and gives the token of their link. Of servers that start together, one does. */
export function addFirstAdmin(store: Store, name: string): Promise<string | undefined> {
  return changeAccess(store, undefined, async (tx, recordChange) => {
    const prevents = (account: AccountRecord): boolean =>
      rightsOf(account).admin || isSamePerson(account.name, name) || rightsOf(account).groups.includes(name);
    if ((await allAccounts(tx)).some(prevents)) return undefined;
    await saveAccount(tx, { name, admin: true, groups: [], createdAt: tx.now });
    recordChange({ action: "user.added", name, to: { admin: true } });
    return issue(tx, name, "link");
  });
}

export async function listAccounts(store: Store): Promise<Account[]> {
  return (await store.read(allAccounts)).map(accountView);
}

/** To disable an account, or to part it from its provider, ends its sign-ins and links. */
export function changeAccount(store: Store, name: string, change: AccountChange, author?: Author): Promise<Account> {
  return changeAccess(store, author, async (tx, recordChange) => {
    const account = await requireAccount(tx, name);
    const changed = withChange(account, change, await allAccounts(tx));
    if (changed.sso !== account.sso && name === author?.name) {
      throw new HoldpointError("forbidden", "That would leave you no way to sign in. Another admin can do it.");
    }
    await saveAccount(tx, changed);
    if (changed.disabled || changed.sso !== account.sso) await deleteSignInsOf(tx, name);
    const fields = difference(account, changed);
    if (fields) recordChange({ action: "user.changed", name, ...fields });
    return accountView(changed);
  });
}

/** Ends the account's links and sign-ins. A person who sets their own gives the token of the sign-in to keep. */
export async function setPassword(store: Store, name: string, password: string, keptToken = ""): Promise<void> {
  const hash = await hashPassword(password);
  await changeAccess(store, keptToken ? { name } : undefined, async (tx, recordChange) => {
    const account = await requireAccount(tx, name);
    if (account.sso) throw new HoldpointError("forbidden", `${name} uses single sign-on, and so has no password.`);
    await saveAccount(tx, { ...account, password: hash });
    await deleteSignInsOf(tx, name, digestOfToken(keptToken));
    await setSignInKind(tx, digestOfToken(keptToken), "by-password");
    await forgetAttempts(tx, attemptsOf(store, name));
    recordChange({ action: "user.password_set", name });
  });
}

/** The token of a link that signs this person in once. For their own, they give the token of their sign-in. */
export function makeLink(store: Store, name: string, author?: Author, from?: string): Promise<string> {
  return changeAccess(store, author, async (tx, recordChange) => {
    recordChange({ action: "user.link_made", name });
    await requireAccount(tx, name);
    const parentEnd = from === undefined ? undefined : ((await loadSignIn(tx, digestOfToken(from)))?.expiresAt ?? 0);
    return issue(tx, name, "link", { parentEnd });
  });
}

export function removeAccount(store: Store, name: string, author?: Author): Promise<Account> {
  return changeAccess(store, author, async (tx, recordChange) => {
    const account = await requireAccount(tx, name);
    await deleteAccount(tx, name);
    recordChange({ action: "user.removed", name });
    return accountView(account);
  });
}
