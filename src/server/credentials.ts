import { type CookieOptions, parse, serialize } from "hono/utils/cookie";
import { type Caller, callerWith, type PersonCaller } from "../accounts/caller.js";
import type { Author } from "../accounts/changes.js";
import { SIGN_IN_MS } from "../accounts/sign-ins.js";
import { isKey } from "../accounts/tokens.js";
import { HoldpointError } from "../core/errors.js";
import { keyedDigest } from "../core/fingerprint.js";
import { isName } from "../core/names.js";
import { checkOptions, is, listOf } from "../schema/options.js";
import type { Access, Served } from "./route.js";

/** Whom a host app has recognised. An agent acts for one owner, and never decides. */
export type Identity =
  { kind: "person"; name: string; groups?: string[]; admin?: boolean } | { kind: "agent"; name: string; owner: string };

/**
 * Called for each request to the API that carries no Holdpoint key, and again while a wait or a stream lasts.
 * It must not read the body. Give nothing for a stranger. To throw is to refuse, with a 500.
 */
export type Authenticate = (request: Request) => Identity | null | undefined | Promise<Identity | null | undefined>;

const ADMITS: Record<Access, Caller["kind"][]> = {
  anyone: [],
  person: ["person"],
  admin: ["person"],
  agent: ["agent"],
  "person or agent": ["person", "agent"],
  "admin or monitor": ["person", "monitor"],
  "any credential": ["person", "agent", "monitor"],
};

const REFUSALS: Record<Caller["kind"], string> = {
  agent: "An agent's key cannot do this. It takes a person who has signed in.",
  person: "This takes an agent's key. Make one with: holdpoint keys create NAME",
  monitor: "This key only reads metrics.",
};

const FLOW_SECONDS = 15 * 60;

/** A browser shares cookies among the ports of a host, so each store has a name of its own. */
function cookieName({ ledger, site }: Served): string {
  const guard = site.secure ? (site.prefix ? "__Secure-" : "__Host-") : "";
  return `${guard}holdpoint_${keyedDigest("cookie", ledger.store.key).slice(0, 8)}`;
}

function cookie({ site }: Served, name: string, value: string | undefined, options: CookieOptions): string {
  const guards = { path: site.prefix || "/", httpOnly: true, secure: site.secure };
  return serialize(name, value ?? "", { ...options, ...guards, ...(!value && { maxAge: 0 }) });
}

function cookieOf(request: Request, name: string): string | undefined {
  return parse(request.headers.get("cookie") ?? "", name)[name];
}

/** With no token, one that clears it. */
export function signInCookie(served: Served, token?: string): string {
  return cookie(served, cookieName(served), token, { sameSite: "Strict", maxAge: SIGN_IN_MS / 1000 });
}

/** Holds a single sign-on that is under way. Lax, since the browser brings it back from the provider's site. */
export function flowCookie(served: Served, flow?: string): string {
  return cookie(served, `${cookieName(served)}_sso`, flow, { sameSite: "Lax", maxAge: FLOW_SECONDS });
}

export function flowCookieOf(served: Served, request: Request): string | undefined {
  return cookieOf(request, `${cookieName(served)}_sso`);
}

/** An admin whom a host app signed in has no account to be checked against. */
export function authorOf({ name, signIn }: PersonCaller): Author {
  return { name, asAdmin: signIn !== undefined };
}

/** A mistake in the host's code is its own, so it is no HoldpointError, which the caller would be shown. */
function callerFrom(identity: Identity): Caller {
  if (identity.kind === "agent" && isName(identity.name) && isName(identity.owner)) {
    return { kind: "agent", name: identity.name, owner: identity.owner };
  }
  if (identity.kind !== "person" || !isName(identity.name)) {
    throw new TypeError('authenticate must give { kind: "person", name } or { kind: "agent", name, owner }.');
  }
  const checks = { kind: is.text, name: is.name, groups: listOf(is.name), admin: is.boolean };
  checkOptions("authenticate", identity, checks, { code: "internal_error" });
  return { kind: "person", name: identity.name, groups: identity.groups ?? [], admin: identity.admin ?? false };
}

async function identify(served: Served, request: Request, authenticate?: Authenticate): Promise<Caller | undefined> {
  const { store } = served.ledger;
  const bearer = /^Bearer +(\S+) *$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (authenticate && !(bearer && isKey(bearer))) {
    const identity = await authenticate(request);
    return identity ? callerFrom(identity) : undefined;
  }
  // A key never borrows the rights of a cookie that came with it.
  if (bearer) return callerWith(store, bearer);
  const token = cookieOf(request, cookieName(served));
  return token ? callerWith(store, token) : undefined;
}

/** The caller, if the route is for their kind. */
export async function admit(
  served: Served,
  request: Request,
  { access, authenticate }: { access: Access; authenticate?: Authenticate },
): Promise<Caller | undefined> {
  if (access === "anyone") return undefined;
  const caller = await identify(served, request, authenticate);
  if (!caller) throw new HoldpointError("unauthenticated", "Sign in, or send a valid key as a bearer token.");
  if (!ADMITS[access].includes(caller.kind)) throw new HoldpointError("forbidden", REFUSALS[caller.kind]);
  if ((access === "admin" || access === "admin or monitor") && caller.kind === "person" && !caller.admin) {
    throw new HoldpointError("forbidden", "This takes an admin.");
  }
  return caller;
}
