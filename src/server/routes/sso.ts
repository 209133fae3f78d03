import { z } from "zod";
import { type SsoProfile, signInWithProvider } from "../../accounts/provided.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { clip } from "../../text/visible.js";
import type { SsoRefusal } from "../../wording/access.js";
import { getFlowCookie, setFlowCookie, setSignInCookie } from "../credentials.js";
import { type RouteContext, route, type ServerContext } from "../route.js";
import { text } from "../schemas/people.js";
import type { OidcOptions } from "../sso/options.js";

type PublicContext = RouteContext<"anyone", unknown, unknown>;

/** A page of the inbox, as it follows `#/`. Nothing else is ever returned to. */
const PAGE = /^[a-z]{1,32}(\/[\w-]{1,200})?$/;

const UNVERIFIED =
  "single sign-on refused: allowDomains needs a verified address. In Entra ID, add the optional claims email and xms_edov";
const GROUPS_WITHHELD =
  'the provider withheld a long list of groups. In Entra ID, send only "Groups assigned to the application"';

function pageAt(given: string | undefined): string {
  return given && PAGE.test(given) ? given : "requests";
}

function requireOidc({ oidc }: ServerContext): OidcOptions {
  if (!oidc) throw new HoldpointError("not_found", "This server has no single sign-on.");
  return oidc;
}

function callbackOf({ site, request }: PublicContext): string {
  return `${site.origin ?? new URL(request.url).origin}${site.prefix}/v1/sso/callback`;
}

function redirect({ http }: PublicContext, location: string): Response {
  return http.redirect(location, 303);
}

function refusalAt({ site }: ServerContext, page: string, refusal: SsoRefusal, newcomer?: string): string {
  return `${site.prefix}/#/${page}?sso=${refusal}${newcomer ? `&id=${newcomer.slice(0, 8)}` : ""}`;
}

/** Logs what went wrong between us and the provider. Its error codes hold no secret, as its replies may. */
function refusalFor({ log }: ServerContext, failure: unknown): SsoRefusal {
  const { name, code, error, status, cause } = Object(failure) as Record<string, unknown>;
  const why = [describeError(failure), cause instanceof Error && cause.message, typeof error === "string" && error];
  log.warn({ error: clip(why.filter(Boolean).join(": "), 500) }, "single sign-on failed");
  if (name === "AuthorizationResponseError" && error === "access_denied") return "declined";
  const isDown = Number(cause instanceof Response ? cause.status : status) >= 500;
  return isDown || code === "OAUTH_TIMEOUT" || why[0] === "fetch failed" ? "unavailable" : "failed";
}

async function finish(context: PublicContext, givenState: string | undefined): Promise<Response> {
  const oidc = requireOidc(context);
  const [state, nonce, verifier, to] = getFlowCookie(context)?.split(" ") ?? [];
  const page = pageAt(to);
  // The cookie stays: it belongs to another sign-in, which may still be under way.
  if (!state || !nonce || !verifier || state !== givenState)
    return redirect(context, refusalAt(context, page, "expired"));

  setFlowCookie(context, undefined);
  let profile: SsoProfile;
  try {
    const answer = new URL(callbackOf(context) + new URL(context.request.url).search);
    profile = await (await import("../sso/provider.js")).finishFlow(oidc, answer, { state, nonce, verifier });
  } catch (error) {
    return redirect(context, refusalAt(context, page, refusalFor(context, error)));
  }
  const outcome = await signInWithProvider(context.ledger.store, profile);
  if (profile.groupsWithheld) context.log.warn({ person: profile.label }, GROUPS_WITHHELD);
  if ("token" in outcome) {
    setSignInCookie(context, outcome.token);
    return redirect(context, `${context.site.prefix}/#/${page}`);
  }
  const { label: person, verified, groups } = profile;
  const fields = { person, verified, groups, refusal: outcome.refusal };
  if ("newcomer" in outcome) context.log.warn(fields, "somebody waits to be admitted. See: holdpoint users newcomers");
  else if (!verified && oidc.allowDomains) context.log.warn(fields, UNVERIFIED);
  else context.log.info(fields, "single sign-on refused");
  return redirect(
    context,
    refusalAt(context, page, outcome.refusal, "newcomer" in outcome ? outcome.newcomer : undefined),
  );
}

export const SSO_ROUTES = [
  route({
    method: "GET",
    path: "/v1/sso/start",
    name: "startSingleSignOn",
    summary: "Send a browser to the OpenID provider.",
    access: "anyone",
    query: z.strictObject({ to: text.optional().describe("The page of the inbox to return to, such as requests/ID.") }),
    redirects: true,
    async handle(context) {
      const [oidc, page] = [requireOidc(context), pageAt(context.query.to)];
      try {
        const { flow, url } = await (await import("../sso/provider.js")).beginFlow(oidc, callbackOf(context));
        // The browser keeps it, so that any server can finish what another began.
        setFlowCookie(context, [flow.state, flow.nonce, flow.verifier, page].join(" "));
        return redirect(context, url.href);
      } catch (error) {
        return redirect(context, refusalAt(context, page, refusalFor(context, error)));
      }
    },
  }),
  route({
    method: "GET",
    path: "/v1/sso/callback",
    name: "finishSingleSignOn",
    summary: "Where the provider sends the browser back. It is signed in with a cookie, and sent to the inbox.",
    access: "anyone",
    query: z.looseObject({ state: text.optional() }),
    redirects: true,
    handle: (context) => finish(context, context.query.state),
  }),
];
