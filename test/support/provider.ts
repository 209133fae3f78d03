import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";

const signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const FORM = `<!doctype html><title>Provider</title><form method="post"><input name="login" aria-label="Login">
  <button>Continue</button></form>`;

/** In place of the provider's own pages, which load fonts from another host. An empty login declines. */
async function interact(provider, request, response) {
  if (request.method === "GET") return response.setHeader("content-type", "text/html").end(FORM);
  const accountId = new URLSearchParams(await text(request)).get("login");
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

/**
 * A real OpenID provider at `localhost`, which a browser takes for another site than 127.0.0.1. `people` holds the
 * claims of each subject. They go in userinfo alone, unless `inIdToken`. `clientAuth` is the only way that it offers.
 * With `inAccessToken`, the claims of each subject there, its access tokens are JWTs as Keycloak's are.
 */
export async function startProvider(
  people,
  { inIdToken = false, inAccessToken, clientAuth = "client_secret_post" } = {},
) {
  // It warns that it keeps its state in memory, which suits a test.
  const warnings = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warnings.mockRestore());
  const { default: Provider } = await import("oidc-provider");
  let handle;
  const server = createServer((request, response) => (stand.away ? request.destroy() : handle(request, response)));
  await once(server.listen(0, "localhost"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://localhost:${server.address().port}`;
  const stand = {
    people,
    away: false,
    client: {
      issuer,
      clientId: "holdpoint",
      clientSecret: clientAuth === "none" ? undefined : "not a real: 100% +secret",
    },
    /** Registers the inbox at this address as its client. */
    serve(inbox) {
      const { clientId: client_id, clientSecret: client_secret } = stand.client;
      const provider = new Provider(issuer, {
        clientAuthMethods: [clientAuth],
        clients: [
          {
            client_id,
            client_secret,
            token_endpoint_auth_method: clientAuth,
            redirect_uris: [`${inbox}/v1/sso/callback`],
          },
        ],
        jwks: { keys: [signingKey] },
        cookies: { keys: ["not a real key"] },
        claims: {
          email: ["email", "email_verified"],
          profile: ["preferred_username", "realm", "tid", "xms_edov", "hasgroups"],
          groups: ["groups"],
        },
        conformIdTokenClaims: !inIdToken,
        features: {
          devInteractions: { enabled: false },
          userinfo: { enabled: !inIdToken },
          resourceIndicators: {
            enabled: Boolean(inAccessToken),
            defaultResource: () => "urn:account",
            useGrantedResource: () => true,
            getResourceServerInfo: () => ({ scope: "", accessTokenFormat: "jwt" }),
          },
        },
        extraTokenClaims: (_, { accountId }) => inAccessToken?.[accountId],
        pkce: { required: () => true },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
        renderError: (context, { error }) => Object.assign(context, { body: error }),
      });
      const callback = provider.callback();
      handle = (request, response) =>
        request.url.startsWith("/interaction/") ? interact(provider, request, response) : callback(request, response);
    },
  };
  return stand;
}

export const verified = (email, groups = []) => ({ email, email_verified: true, groups });
