import { type Check, checkOptions, is, listOf, matching, type OptionPath, refuseOption } from "../../schema/options.js";
import { isPrivateChannel } from "../../schema/urls.js";

/** Single sign-on through an OpenID provider. One of the three `allow` options must be given. */
export interface OidcOptions {
  /** As the provider's discovery document has it, for one tenant. `https`, or `http` on loopback. */
  issuer: string;
  clientId: string;
  /**
   * Sent by `client_secret_post` where the provider lists that, else by basic authentication. None for a public client.
   */
  clientSecret?: string;
  /** Members of these groups may sign in. */
  allowGroups?: readonly string[];
  /** People with a verified address at exactly these domains may sign in. At Google, the `hd` claim must name it. */
  allowDomains?: readonly string[];
  /** Everybody whom the provider signs in may. Only for one that is your own, so it is refused for Google. */
  allowEveryone?: boolean;
  /** Members of these groups are admins, and may sign in. With this, `serve` makes no first admin. */
  adminGroups?: readonly string[];
  /** Default: `groups`, from the ID token or else userinfo. One that you name is also sought in the access token. Dots nest. */
  groupsClaim?: string;
  /** Names new accounts in place of a verified `email`. It must be one that people cannot set for themselves. */
  nameClaim?: string;
  /** Asked for besides `openid`. Default: `email` and `profile`, and `groups` where the provider lists it. */
  scopes?: readonly string[];
  /** The sign-in button reads "Sign in with" this. */
  label?: string;
  /** False turns signing in by password off. Links still work. */
  passwordSignIn?: boolean;
}

const CHECKS: Record<keyof OidcOptions, Check> = {
  issuer: is.name,
  clientId: is.name,
  clientSecret: is.name,
  allowGroups: listOf(is.name),
  allowDomains: listOf(matching(/^[a-z0-9.-]+$/i, "like example.com")),
  allowEveryone: is.boolean,
  adminGroups: listOf(is.name),
  groupsClaim: is.name,
  nameClaim: is.name,
  scopes: listOf(is.name),
  label: is.name,
  passwordSignIn: is.boolean,
};

export const GOOGLE = "accounts.google.com";

function checkIssuer(path: OptionPath, issuer: string): URL {
  const url = URL.canParse(issuer) ? new URL(issuer) : undefined;
  if (!url || url.username || url.password || url.search || url.hash || url.pathname.includes("/.well-known/")) {
    refuseOption(path, "must be like https://login.example.com, with no /.well-known/ part");
  }
  if (!isPrivateChannel(url)) refuseOption(path, "must be an https address, unless it is on loopback");
  return url;
}

export function checkOidc(path: OptionPath, options: OidcOptions): void {
  checkOptions(path, options, CHECKS, { required: ["issuer", "clientId"] });
  const { issuer, allowGroups, allowDomains, allowEveryone } = options;
  const { hostname } = checkIssuer([...path, "issuer"], issuer);
  const isLimited = Boolean(allowGroups?.length || allowDomains?.length);
  if (!allowEveryone && !isLimited) {
    refuseOption(path, "must say who may sign in, with allowGroups, allowDomains or allowEveryone");
  }
  if (allowEveryone && isLimited) refuseOption([...path, "allowEveryone"], "would undo allowGroups and allowDomains");
  if (allowEveryone && hostname === GOOGLE) {
    refuseOption([...path, "allowEveryone"], "would let in anybody with a Google account. Give allowDomains");
  }
}
