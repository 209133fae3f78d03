import { HoldpointError } from "../../core/errors.js";
import { isName, requireName } from "../../core/names.js";
import { visible } from "../../core/visible.js";
import {
  type AccountRecord,
  allAccounts,
  deleteAccount,
  insertAccount,
  loadAccount,
  updateAccount,
} from "../../store/accounts.js";
import { deleteSignInsOf, forgetAttempts, setSignInKind } from "../../store/sign-ins.js";
import type { Store, Transaction } from "../../store/store.js";
import { isoTime } from "../round/card.js";
import { notFound } from "../round/progress.js";
import { hashPassword } from "./passwords.js";
import { attemptsOf, issue } from "./sign-ins.js";
import { digestOfToken } from "./tokens.js";

export interface Account {
  name: string;
  admin: boolean;
  groups: string[];
  hasPassword: boolean;
  createdAt: string;
}

type Rights = Partial<Pick<Account, "admin" | "groups">>;

function accountView({ name, admin, groups, password, createdAt }: AccountRecord): Account {
  return { name, admin, groups, hasPassword: password !== undefined, createdAt: isoTime(createdAt) };
}

/** A name stands in the audit trail, where it must not pass for another's, or for a channel such as `cli:ana`. */
function checkName(name: string, what: string): string {
  requireName(name, what);
  if (name === name.trim() && name === visible(name) && !/[:,]/.test(name)) return name;
  throw new HoldpointError(
    "invalid_input",
    `${what} cannot hold a colon, a comma, a hidden character or outer spaces.`,
  );
}

function checkGroups(groups: string[]): string[] {
  return [...new Set(groups.map((group) => checkName(group, "A group's name")))];
}

async function requireAccount(tx: Transaction, name: string): Promise<AccountRecord> {
  const account = isName(name) ? await loadAccount(tx, name, true) : undefined;
  if (!account) throw notFound("user", name);
  return account;
}

export async function addAccount(store: Store, name: string, given: Rights & { password?: string }): Promise<Account> {
  const rights = { name: checkName(name, "A user's name"), admin: given.admin ?? false };
  const groups = checkGroups(given.groups ?? []);
  const password = given.password === undefined ? undefined : await hashPassword(given.password);
  return store.write(async (tx) => {
    const account = { ...rights, groups, password, createdAt: tx.now };
    if (await insertAccount(tx, account)) return accountView(account);
    throw new HoldpointError("already_exists", `There is already a user ${name}.`);
  });
}

/** Where there is no admin yet, makes one and gives the token of their link. Of servers that start together, one does. */
export function addFirstAdmin(store: Store, name: string): Promise<string | undefined> {
  return store.write(async (tx) => {
    if ((await allAccounts(tx)).some((account) => account.admin)) return undefined;
    const added = await insertAccount(tx, { name, admin: true, groups: [], createdAt: tx.now });
    return added ? issue(tx, name, "link") : undefined;
  });
}

export async function listAccounts(store: Store): Promise<Account[]> {
  return (await store.read(allAccounts)).map(accountView);
}

export function changeRights(store: Store, name: string, { admin, groups }: Rights): Promise<Account> {
  return store.write(async (tx) => {
    const account = await requireAccount(tx, name);
    const changed = { ...account, admin: admin ?? account.admin, groups: checkGroups(groups ?? account.groups) };
    await updateAccount(tx, changed);
    return accountView(changed);
  });
}

/** Ends the account's links and sign-ins, except the one whose token is `keeping`. */
export async function setPassword(store: Store, name: string, password: string, keeping = ""): Promise<void> {
  const hash = await hashPassword(password);
  await store.write(async (tx) => {
    await updateAccount(tx, { ...(await requireAccount(tx, name)), password: hash });
    await deleteSignInsOf(tx, name, digestOfToken(keeping));
    await setSignInKind(tx, digestOfToken(keeping), "by-password");
    await forgetAttempts(tx, attemptsOf(store, name));
  });
}

/** The token of a link that signs this person in once. */
export function makeLink(store: Store, name: string): Promise<string> {
  return store.write(async (tx) => issue(tx, (await requireAccount(tx, name)).name, "link"));
}

export function removeAccount(store: Store, name: string): Promise<Account> {
  return store.write(async (tx) => {
    const account = await requireAccount(tx, name);
    await deleteAccount(tx, name);
    return accountView(account);
  });
}
