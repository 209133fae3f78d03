import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { type Caller, callerWith, type PersonCaller } from "../accounts/caller.js";
import type { Author } from "../accounts/changes.js";
import { SIGN_IN_MS } from "../accounts/sign-ins.js";
import { isKey } from "../accounts/tokens.js";
import { HoldpointError } from "../core/errors.js";
import { keyedDigest } from "../core/fingerprint.js";
import { isName } from "../core/names.js";
import { checkOptions, is, listOf } from "../schema/options.js";
import type { Identity } from "./options.js";
import type { Access, ServerContext } from "./route.js";

const ALLOWED_KINDS: Record<Access, Caller["kind"][]> = {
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
function cookieName({ ledger, site }: ServerContext): string {
  const prefix = site.secure ? (site.prefix ? "__Secure-" : "__Host-") : "";
  return `${prefix}holdpoint_${keyedDigest("cookie", ledger.store.key).slice(0, 8)}`;
}

type CookieContext = ServerContext & { http: Context };

/** Without a value, clears it. */
function writeCookie(
  { site, http }: CookieContext,
  name: string,
  value: string | undefined,
  options: CookieOptions,
): void {
  const attributes = { path: site.prefix || "/", httpOnly: true, secure: site.secure };
  setCookie(http, name, value ?? "", { ...options, ...attributes, ...(!value && { maxAge: 0 }) });
}

export function setSignInCookie(context: CookieContext, token: string | undefined): void {
  writeCookie(context, cookieName(context), token, { sameSite: "Strict", maxAge: SIGN_IN_MS / 1000 });
}

/** Holds a single sign-on that is in progress. Lax, since the browser brings it back from the provider's site. */
export function setFlowCookie(context: CookieContext, flow: string | undefined): void {
  writeCookie(context, `${cookieName(context)}_sso`, flow, { sameSite: "Lax", maxAge: FLOW_SECONDS });
}

export function getFlowCookie(context: CookieContext): string | undefined {
  return getCookie(context.http, `${cookieName(context)}_sso`);
}

/** An admin whom a host app signed in has no account to be checked against. */
export function authorOf({ name, signIn }: PersonCaller): Author {
  return { name, asAdmin: signIn !== undefined };
}

/** A wrong identity is a bug in the host app, so the error is an internal one, which the caller is not shown. */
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

async function identify(server: ServerContext, http: Context): Promise<Caller | undefined> {
  const [{ authenticate }, request] = [server, http.req.raw];
  const { store } = server.ledger;
  const bearer = /^Bearer +(\S+) *$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (authenticate && !(bearer && isKey(bearer))) {
    const identity = await authenticate(request);
    return identity ? callerFrom(identity) : undefined;
  }
  // A key never borrows the rights of a cookie that came with it.
  if (bearer) return callerWith(store, bearer);
  const token = getCookie(http, cookieName(server));
  return token ? callerWith(store, token) : undefined;
}

/** Gives the caller, and throws unless the route is for their kind. */
export async function authorize(server: ServerContext, http: Context, access: Access): Promise<Caller | undefined> {
  if (access === "anyone") return undefined;
  const caller = await identify(server, http);
  if (!caller) throw new HoldpointError("unauthenticated", "Sign in, or send a valid key as a bearer token.");
  if (!ALLOWED_KINDS[access].includes(caller.kind)) throw new HoldpointError("forbidden", REFUSALS[caller.kind]);
  if ((access === "admin" || access === "admin or monitor") && caller.kind === "person" && !caller.admin) {
    throw new HoldpointError("forbidden", "This takes an admin.");
  }
  return caller;
}
