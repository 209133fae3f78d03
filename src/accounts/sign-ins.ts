import { HoldpointError } from "../core/errors.js";
import { keyedDigest } from "../core/fingerprint.js";
import { type AccountRecord, loadAccount } from "../store/accounts.js";
import {
  countAttempt,
  deleteExpiredSignIns,
  deleteSignIn,
  forgetAttempts,
  insertSignIn,
  loadLink,
  loadSignIn,
  type SignInKind,
  type SignInRecord,
} from "../store/sign-ins.js";
import type { Store, Transaction } from "../store/store.js";
import { isPassword } from "./passwords.js";
import { digestOfToken, newToken, type Token } from "./tokens.js";

const HOUR_MS = 3_600_000;
export const SIGN_IN_MS = 30 * 24 * HOUR_MS;
/** The provider is asked again this often, so that a person whom it has removed loses access. */
const PROVIDED_SIGN_IN_MS = 24 * HOUR_MS;
const LINK_MS = 24 * HOUR_MS;
const MAX_ATTEMPTS = 5;
const ATTEMPT_WINDOW_MS = HOUR_MS / 4;
/** Hashing is slow on purpose, so a flood of made-up names is turned away and not queued. */
const MAX_HASHING = 32;

let hashing = 0;

function tooMany(message: string, remainingMs: number): HoldpointError {
  return new HoldpointError("too_many_attempts", message, { details: { retryAfterMs: remainingMs } });
}

/** The id under which a name's attempts are counted. A keyed hash, since people type their password as their name. */
export function attemptsOf(store: Store, name: string): string {
  return keyedDigest(["attempts", name], store.key);
}

interface Issuing {
  made?: Token;
  /** The end of the sign-in or link that it comes from. With single sign-on, a token never outlasts its parent. */
  parentEnd?: number;
}

/** Issues a sign-in's or a link's token. It locks the account, which might be being disabled at this moment. */
export async function issue(
  tx: Transaction,
  name: string,
  kind: SignInKind,
  { made = newToken(kind === "link" ? "link" : "signIn"), parentEnd = Infinity }: Issuing = {},
): Promise<string> {
  const account = await loadAccount(tx, name, true);
  if (!account || account.disabled) throw new HoldpointError("forbidden", `The account ${name} is disabled.`);
  await deleteExpiredSignIns(tx, name);
  const expiresAt = Math.min(tx.now + lifetimeMs(kind, account), account.sso ? parentEnd : Infinity);
  await insertSignIn(tx, { digest: made.digest, account: name, kind, expiresAt });
  return made.token;
}

function lifetimeMs(kind: SignInKind, account: AccountRecord): number {
  if (kind === "link") return LINK_MS;
  return account.sso ? PROVIDED_SIGN_IN_MS : SIGN_IN_MS;
}

/** A link is how somebody who has forgotten their password gets in, so for an hour they may set another. */
export function isFreshLinkSignIn({ kind, expiresAt }: Pick<SignInRecord, "kind" | "expiresAt">, now: number): boolean {
  return kind === "by-link" && now < expiresAt - SIGN_IN_MS + HOUR_MS;
}

/** The hash that the password fits, if it does. The attempt is counted first, so that guesses sent at once count. */
export async function tryPassword(store: Store, name: string, password: string): Promise<string | undefined> {
  if (hashing >= MAX_HASHING) throw tooMany("Too many people are signing in at once. Try again in a moment.", 1000);
  hashing += 1;
  try {
    const { tries, remainingMs, account } = await store.write(async (tx) => ({
      ...(await countAttempt(tx, attemptsOf(store, name), ATTEMPT_WINDOW_MS)),
      account: await loadAccount(tx, name),
    }));
    if (tries > MAX_ATTEMPTS) {
      const minutes = Math.ceil(remainingMs / 60_000);
      throw tooMany(`Too many wrong passwords. Try again in ${minutes} min, or use a sign-in link.`, remainingMs);
    }
    return (await isPassword(password, account?.password)) ? account?.password : undefined;
  } finally {
    hashing -= 1;
  }
}

/** Gives the new sign-in's token. */
export async function signInWithPassword(store: Store, name: string, password: string): Promise<string> {
  const wrong = new HoldpointError("unauthenticated", "The name or the password is wrong.");
  const hash = await tryPassword(store, name, password);
  if (!hash) throw wrong;
  return store.write(async (tx) => {
    // It may have been changed while it was being checked.
    if ((await loadAccount(tx, name, true))?.password !== hash) throw wrong;
    await forgetAttempts(tx, attemptsOf(store, name));
    return issue(tx, name, "by-password");
  });
}

const INVALID_LINK = "This link has been used, or has expired. Make another with: holdpoint users link NAME";

/** Whom the link would sign in. It is not used up. */
export async function accountOfLink(store: Store, link: string): Promise<string> {
  const found = await store.read((tx) => loadLink(tx, digestOfToken(link)));
  if (!found) throw new HoldpointError("not_found", INVALID_LINK);
  return found.account;
}

export function signInWithLink(store: Store, link: string): Promise<string> {
  const [digest, made] = [digestOfToken(link), newToken("signIn")];
  return store.write(async (tx) => {
    const found = await loadLink(tx, digest);
    // Of two who race, the second finds the link gone once the account's lock is theirs.
    if (found && (await loadAccount(tx, found.account, true)) && (await loadLink(tx, digest))) {
      await deleteSignIn(tx, digest);
      return issue(tx, found.account, "by-link", { made, parentEnd: found.expiresAt });
    }
    // If this transaction is being retried after it committed, it has used the link up itself.
    if (await loadSignIn(tx, made.digest)) return made.token;
    throw new HoldpointError("unauthenticated", INVALID_LINK);
  });
}

export function signOut(store: Store, token: string): Promise<void> {
  return store.write((tx) => deleteSignIn(tx, digestOfToken(token)));
}
