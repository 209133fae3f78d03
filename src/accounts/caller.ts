import { rightsOf } from "../core/access.js";
import type { SignInMethod } from "../core/events.js";
import { isName } from "../core/names.js";
import { type AccountRecord, loadAccountWithSlackId } from "../store/accounts.js";
import { loadKey } from "../store/agent-keys.js";
import type { Viewer } from "../store/audiences.js";
import { loadSignIn, type SignInKind } from "../store/sign-ins.js";
import type { Store } from "../store/store.js";
import { isFreshLinkSignIn } from "./sign-ins.js";
import { digestOfToken, isKey } from "./tokens.js";

export interface PersonCaller {
  kind: "person";
  name: string;
  groups: string[];
  admin: boolean;
  /** When their account was made, which tells it from a later one of its name. Absent for a host app's people. */
  accountMadeAt?: number;
  /** Absent where a host app or Slack says who they are. */
  signIn?: { token: string; kind: SignInKind; password: "none" | "resettable" | "set" | "off" };
}

export interface AgentCaller {
  kind: "agent";
  name: string;
  /** Undefined: it acts for any owner. */
  owner: string | undefined;
}

/** Whoever a request to a server comes from. A monitor reads metrics and nothing else. */
export type Caller = PersonCaller | AgentCaller | { kind: "monitor"; name: string };

export function viewerOf(caller: Caller): Viewer {
  if (caller.kind === "person")
    return { kind: "person", name: caller.name, groups: caller.groups, admin: caller.admin };
  return { kind: "program", owner: caller.kind === "agent" ? caller.owner : undefined };
}

export function signInMethodOf({ signIn, accountMadeAt }: PersonCaller): SignInMethod {
  if (!signIn) return accountMadeAt === undefined ? "host" : "slack";
  return signIn.kind === "by-provider" ? "sso" : signIn.kind === "by-password" ? "password" : "link";
}

export function seeTheSame(a: Caller, b: Caller): boolean {
  return JSON.stringify(viewerOf(a)) === JSON.stringify(viewerOf(b));
}

/** Read from the store every time, so that a revocation holds at once on every server. */
export async function callerWith(store: Store, token: string): Promise<Caller | undefined> {
  const digest = digestOfToken(token);
  if (isKey(token)) {
    const key = await loadKey(store, digest);
    if (key?.scope === "metrics") return { kind: "monitor", name: key.name };
    return key && { kind: "agent", name: key.name, owner: key.scope === "owner" ? key.owner : undefined };
  }
  return store.read(async (tx) => {
    const found = await loadSignIn(tx, digest);
    if (!found || found.account.disabled) return undefined;
    const { account, kind } = found;
    const ofPassword = isFreshLinkSignIn(found, tx.now) ? "resettable" : "set";
    const password = account.sso ? "off" : account.password === undefined ? "none" : ofPassword;
    return { ...personOf(account), signIn: { token, kind, password } };
  });
}

/** The person whose account has this Slack member id, unless it is disabled. Ask again for each thing they do. */
export async function callerWithSlackId(store: Store, member: string): Promise<PersonCaller | undefined> {
  const account = isName(member) ? await store.read((tx) => loadAccountWithSlackId(tx, member)) : undefined;
  return account && !account.disabled ? personOf(account) : undefined;
}

function personOf(account: AccountRecord): PersonCaller {
  return { kind: "person", name: account.name, accountMadeAt: account.createdAt, ...rightsOf(account) };
}
