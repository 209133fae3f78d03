import * as client from "openid-client";
import type { SsoProfile } from "../../accounts/provided.js";
import { isPrivateChannel } from "../../schema/urls.js";
import { accessTokenClaims, lacksClaims, profileFrom } from "./claims.js";
import type { OidcOptions } from "./options.js";

const TIMEOUT_SECONDS = 10;
const DISCOVERY_KEPT_MS = 600_000;

/** What ties the provider's answer to the browser that asked. */
interface Flow {
  state: string;
  nonce: string;
  verifier: string;
}

const discovered = new WeakMap<OidcOptions, { until: number; config: Promise<client.Configuration> }>();

function authenticating(secret: string | undefined): client.ClientAuth {
  if (secret === undefined) return client.None();
  // Providers differ in how they decode a secret in a header, and not in how they read a form.
  return (server, ...rest) =>
    (server.token_endpoint_auth_methods_supported?.includes("client_secret_post")
      ? client.ClientSecretPost
      : client.ClientSecretBasic)(secret)(server, ...rest);
}

async function discover({ issuer, clientId, clientSecret }: OidcOptions): Promise<client.Configuration> {
  const url = new URL(issuer);
  const config = await client.discovery(url, clientId, undefined, authenticating(clientSecret), {
    timeout: TIMEOUT_SECONDS,
    execute: [client.enableNonRepudiationChecks, ...(url.protocol === "http:" ? [client.allowInsecureRequests] : [])],
  });
  const found = config.serverMetadata();
  // The library lets an issuer stand for many tenants, each of whose admins could then claim any group.
  if (new URL(found.issuer).href !== url.href) throw new Error(`its issuer is ${found.issuer}`);
  for (const endpoint of [
    found.authorization_endpoint,
    found.token_endpoint,
    found.userinfo_endpoint,
    found.jwks_uri,
  ]) {
    if (endpoint && !isPrivateChannel(new URL(endpoint))) throw new Error(`${endpoint} is not an https address`);
  }
  return config;
}

/** Not before somebody signs in, and a failure is not kept, so the provider may be away at any time. */
function configOf(options: OidcOptions): Promise<client.Configuration> {
  const kept = discovered.get(options);
  if (kept && kept.until > Date.now()) return kept.config;
  const config = discover(options);
  discovered.set(options, { until: Date.now() + DISCOVERY_KEPT_MS, config });
  config.catch(() => discovered.delete(options));
  return config;
}

/** Where to send the browser, and what it must bring back. */
export async function beginFlow(options: OidcOptions, callback: string): Promise<{ flow: Flow; url: URL }> {
  const config = await configOf(options);
  const flow = { state: client.randomState(), nonce: client.randomNonce(), verifier: client.randomPKCECodeVerifier() };
  const offered = config.serverMetadata().scopes_supported?.filter((scope) => scope === "groups") ?? [];
  const url = client.buildAuthorizationUrl(config, {
    redirect_uri: callback,
    scope: [...new Set(["openid", ...(options.scopes ?? ["email", "profile", ...offered])])].join(" "),
    state: flow.state,
    nonce: flow.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
    code_challenge_method: "S256",
  });
  return { flow, url };
}

/** `answer` is the callback's address, with the provider's query. */
export async function finishFlow(options: OidcOptions, answer: URL, flow: Flow): Promise<SsoProfile> {
  const config = await configOf(options);
  const tokens = await client.authorizationCodeGrant(config, answer, {
    expectedState: flow.state,
    expectedNonce: flow.nonce,
    pkceCodeVerifier: flow.verifier,
    idTokenExpected: true,
  });
  const idToken = tokens.claims();
  if (!idToken?.sub) throw new Error("it gave no subject");
  const asks = config.serverMetadata().userinfo_endpoint && lacksClaims(idToken, options);
  const userinfo = asks ? await client.fetchUserInfo(config, tokens.access_token, idToken.sub) : {};
  return profileFrom(idToken, userinfo, options, accessTokenClaims(tokens.access_token, idToken));
}
