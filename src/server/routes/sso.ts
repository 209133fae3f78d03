import { z } from "zod";
import { signInWithProvider, type Vouched } from "../../accounts/provided.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { clip } from "../../text/visible.js";
import type { SsoRefusal } from "../../wording/access.js";
import { flowCookie, flowCookieOf, signInCookie } from "../credentials.js";
import { route, type Served, type Visit } from "../route.js";
import { text } from "../schemas/people.js";
import type { OidcOptions } from "../sso/options.js";

type Arrival = Visit<"anyone", unknown, unknown>;

/** A page of the inbox, as it follows `#/`. Nothing else is ever returned to. */
const PAGE = /^[a-z]{1,32}(\/[\w-]{1,200})?$/;

const UNVERIFIED =
  "single sign-on refused: allowDomains needs a verified address. In Entra ID, add the optional claims email and xms_edov";
const GROUPS_WITHHELD =
  'the provider withheld a long list of groups. In Entra ID, send only "Groups assigned to the application"';

function pageAt(given: string | undefined): string {
  return given && PAGE.test(given) ? given : "requests";
}

function requireOidc({ oidc }: Served): OidcOptions {
  if (!oidc) throw new HoldpointError("not_found", "This server has no single sign-on.");
  return oidc;
}

function callbackOf({ site, request }: Arrival): string {
  return `${site.origin ?? new URL(request.url).origin}${site.prefix}/v1/sso/callback`;
}

function redirect(location: string, ...cookies: string[]): Response {
  const headers = new Headers({ location });
  for (const cookie of cookies) headers.append("set-cookie", cookie);
  return new Response(null, { status: 303, headers });
}

function refusalAt({ site }: Served, page: string, refusal: SsoRefusal, newcomer?: string): string {
  return `${site.prefix}/#/${page}?sso=${refusal}${newcomer ? `&id=${newcomer.slice(0, 8)}` : ""}`;
}

/** Logs what went wrong between us and the provider. Its error codes hold no secret, as its replies may. */
function refusalFor({ log }: Served, failure: unknown): SsoRefusal {
  const { name, code, error, status, cause } = Object(failure) as Record<string, unknown>;
  const why = [describeError(failure), cause instanceof Error && cause.message, typeof error === "string" && error];
  log.warn({ error: clip(why.filter(Boolean).join(": "), 500) }, "single sign-on failed");
  if (name === "AuthorizationResponseError" && error === "access_denied") return "declined";
  const isAway = Number(cause instanceof Response ? cause.status : status) >= 500;
  return isAway || code === "OAUTH_TIMEOUT" || why[0] === "fetch failed" ? "unavailable" : "failed";
}

async function finish(visit: Arrival, givenState: string | undefined): Promise<Response> {
  const oidc = requireOidc(visit);
  const [state, nonce, verifier, to] = flowCookieOf(visit, visit.request)?.split(" ") ?? [];
  const page = pageAt(to);
  // The cookie stays: it belongs to another sign-in, which may still be under way.
  if (!state || !nonce || !verifier || state !== givenState) return redirect(refusalAt(visit, page, "expired"));

  const spent = flowCookie(visit);
  let vouched: Vouched;
  try {
    const answer = new URL(callbackOf(visit) + new URL(visit.request.url).search);
    vouched = await (await import("../sso/provider.js")).finishFlow(oidc, answer, { state, nonce, verifier });
  } catch (error) {
    return redirect(refusalAt(visit, page, refusalFor(visit, error)), spent);
  }
  const outcome = await signInWithProvider(visit.ledger.store, vouched);
  if (vouched.groupsWithheld) visit.log.warn({ person: vouched.label }, GROUPS_WITHHELD);
  if ("token" in outcome) return redirect(`${visit.site.prefix}/#/${page}`, spent, signInCookie(visit, outcome.token));
  const { label: person, verified, groups } = vouched;
  const fields = { person, verified, groups, refusal: outcome.refusal };
  if ("newcomer" in outcome) visit.log.warn(fields, "somebody waits to be admitted. See: holdpoint users newcomers");
  else if (!verified && oidc.allowDomains) visit.log.warn(fields, UNVERIFIED);
  else visit.log.info(fields, "single sign-on refused");
  return redirect(refusalAt(visit, page, outcome.refusal, "newcomer" in outcome ? outcome.newcomer : undefined), spent);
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
    async handle(visit) {
      const [oidc, page] = [requireOidc(visit), pageAt(visit.query.to)];
      try {
        const { flow, url } = await (await import("../sso/provider.js")).beginFlow(oidc, callbackOf(visit));
        // The browser keeps it, so that any server can finish what another began.
        return redirect(url.href, flowCookie(visit, [flow.state, flow.nonce, flow.verifier, page].join(" ")));
      } catch (error) {
        return redirect(refusalAt(visit, page, refusalFor(visit, error)));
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
    handle: (visit) => finish(visit, visit.query.state),
  }),
];
