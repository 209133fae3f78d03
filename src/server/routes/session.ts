import { z } from "zod";
import { makeLink, setPassword } from "../../accounts/accounts.js";
import { callerWith, type PersonCaller } from "../../accounts/caller.js";
import { MAX_PASSWORD_CHARACTERS } from "../../accounts/passwords.js";
import { accountOfLink, signInWithLink, signInWithPassword, signOut, tryPassword } from "../../accounts/sign-ins.js";
import type { Session } from "../../core/api.js";
import { HoldpointError } from "../../core/errors.js";
import { name } from "../../schema/inbox-input.js";
import { setSignInCookie } from "../credentials.js";
import { route, type ServerContext } from "../route.js";
import { signInLink } from "../schemas/access.js";
import { session, text } from "../schemas/people.js";

const password = z.string().max(MAX_PASSWORD_CHARACTERS);
const credentials = z.union(
  [z.strictObject({ name, password }), z.strictObject({ token: name })],
  "give a name and a password, or the token of a sign-in link",
);

function sessionOf({ oidc }: ServerContext, { name, admin, groups, signIn }: PersonCaller): Session {
  const password = oidc?.passwordSignIn === false ? "off" : signIn?.password;
  return { name, admin, groups, password, sso: signIn?.kind === "by-provider" || undefined };
}

function requirePasswords({ oidc }: ServerContext): void {
  if (oidc?.passwordSignIn !== false) return;
  throw new HoldpointError("forbidden", "Passwords are turned off. Use single sign-on, or a sign-in link.");
}

function hostedSignInError(): HoldpointError {
  return new HoldpointError("forbidden", "People sign in and out through the app that this inbox is part of.");
}

async function signIn(
  server: ServerContext,
  given: z.output<typeof credentials>,
): Promise<{ token: string; person: PersonCaller }> {
  if (server.authenticate) throw hostedSignInError();
  if ("password" in given) requirePasswords(server);
  const { store } = server.ledger;
  const token = await ("token" in given
    ? signInWithLink(store, given.token)
    : signInWithPassword(store, given.name, given.password));
  const person = await callerWith(store, token);
  if (person?.kind !== "person")
    throw new HoldpointError("unauthenticated", "The account has just been disabled or removed.");
  return { token, person };
}

export const SESSION_ROUTES = [
  route({
    method: "GET",
    path: "/v1/session",
    name: "getSession",
    summary: "Who is signed in.",
    access: "person",
    reply: session,
    handle: (context) => sessionOf(context, context.caller),
  }),
  route({
    method: "POST",
    path: "/v1/session",
    name: "signIn",
    summary: "Sign a browser in, with a cookie.",
    access: "anyone",
    body: credentials,
    reply: session,
    async handle(context) {
      const { token, person } = await signIn(context, context.body);
      setSignInCookie(context, token);
      return sessionOf(context, person);
    },
  }),
  route({
    method: "POST",
    path: "/v1/tokens",
    name: "signInForToken",
    summary: "Sign a person's program in, with a bearer token.",
    access: "anyone",
    body: credentials,
    reply: session.extend({ token: text }),
    async handle(context) {
      const { token, person } = await signIn(context, context.body);
      return { ...sessionOf(context, person), token };
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/session",
    name: "signOut",
    summary: "End this sign-in.",
    access: "person",
    async handle(context) {
      if (!context.caller.signIn) throw hostedSignInError();
      await signOut(context.ledger.store, context.caller.signIn.token);
      setSignInCookie(context, undefined);
    },
  }),
  route({
    method: "PUT",
    path: "/v1/session/password",
    name: "setPassword",
    summary: "Set one's own password, which ends one's other sign-ins.",
    access: "person",
    body: z.strictObject({ password, current: password.optional() }),
    async handle(context) {
      const { ledger, caller, body } = context;
      if (!caller.signIn) throw hostedSignInError();
      requirePasswords(context);
      if (
        caller.signIn.password === "set" &&
        !(body.current && (await tryPassword(ledger.store, caller.name, body.current)))
      ) {
        throw new HoldpointError("forbidden", "Give your current password, or sign in with a new link.");
      }
      await setPassword(ledger.store, caller.name, body.password, caller.signIn.token);
    },
  }),
  route({
    method: "POST",
    path: "/v1/session/link",
    name: "makeOwnLink",
    summary: "After single sign-on, make a link with which one's own terminal signs in once.",
    access: "person",
    reply: signInLink,
    async handle({ ledger, caller: { name, signIn } }) {
      // Otherwise each sign-in could make the next, and the person would never be checked by the provider again.
      if (signIn?.kind !== "by-provider") throw new HoldpointError("forbidden", "This takes single sign-on.");
      return { token: await makeLink(ledger.store, name, { name }, signIn.token) };
    },
  }),
  route({
    method: "POST",
    path: "/v1/session/preview",
    name: "previewLink",
    summary: "Whom a sign-in link is for. It is not used up.",
    access: "person",
    body: z.strictObject({ token: name }),
    reply: z.object({ name: text }),
    async handle({ authenticate, ledger, body }) {
      if (authenticate) throw hostedSignInError();
      return { name: await accountOfLink(ledger.store, body.token) };
    },
  }),
  route({
    method: "GET",
    path: "/v1/session/methods",
    name: "listSignInMethods",
    summary: "How people sign in here.",
    access: "anyone",
    reply: z.object({ password: z.boolean(), sso: z.object({ label: text, url: text }).optional() }),
    handle: ({ authenticate, oidc, site }) => ({
      password: !authenticate && oidc?.passwordSignIn !== false,
      sso: oidc && { label: oidc.label ?? "single sign-on", url: `${site.origin ?? ""}${site.prefix}/v1/sso/start` },
    }),
  }),
];
