import type { SsoProfile } from "../../accounts/provided.js";
import { isName } from "../../core/names.js";
import { clip, visible } from "../../text/visible.js";
import { GOOGLE, type OidcOptions } from "./options.js";

type Claims = Record<string, unknown>;

/** ASCII alone, since other letters can look like these, or turn into them in lower case. */
const ADDRESS = /^[\w.+'-]{1,64}@([a-z0-9.-]{1,255})$/i;
/** Each is a parameter in every query that is made for the person. */
const MAX_GROUPS = 1000;

/** A claim's own name may have dots in it, as a URL does, so that is tried first. */
function claimIn(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name
    .split(".")
    .reduce<unknown>((value, key) => Object.getOwnPropertyDescriptor(Object(value), key)?.value, claims);
}

function addressIn(value: unknown): string | undefined {
  return typeof value === "string" && ADDRESS.test(value) ? value.toLowerCase() : undefined;
}

/**
 * The address and `email_verified` must come from one source. Some providers send that as a string. Entra ID sends
 * `xms_edov`, an optional claim that says the address's domain belongs to the account's own tenant.
 */
function verifiedEmail(sources: Claims[]): string | undefined {
  const isVerified = (claims: Claims): boolean =>
    claims.email_verified === undefined
      ? ["true", "1"].includes(String(claims.xms_edov))
      : [true, "true"].includes(claims.email_verified as string);
  return addressIn(sources.find(isVerified)?.email);
}

/** Entra ID names its tenant in every token, and never sends `email_verified`. */
function isEntra(idToken: Claims): boolean {
  return typeof idToken.tid === "string" && idToken.email_verified === undefined;
}

/** Past 200 groups, Entra ID leaves the claim out and says that it is to be had elsewhere. */
function hasGroupOverage(idToken: Claims, groupsClaim: string): boolean {
  return (
    Object.hasOwn(Object(idToken._claim_names), groupsClaim) || (groupsClaim === "groups" && Boolean(idToken.hasgroups))
  );
}

/**
 * The claims of an access token that is a JWT about the same sign-in. Keycloak puts roles there alone. It came
 * straight from the provider's token endpoint, beside the signed ID token, so its own signature adds nothing.
 */
export function accessTokenClaims(token: string, idToken: Claims): Claims {
  try {
    const claims: Claims = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
    return claims.iss === idToken.iss && claims.sub === idToken.sub ? claims : {};
  } catch {
    return {};
  }
}

export function lacksClaims(idToken: Claims, { groupsClaim = "groups", nameClaim = "email" }: OidcOptions): boolean {
  return [groupsClaim, nameClaim, "email_verified"].some((name) => claimIn(idToken, name) === undefined);
}

/**
 * What the claims come to under the server's settings. The ID token's outrank those of userinfo. The access
 * token is read last, and only for a `groupsClaim` that the settings name.
 */
export function profileFrom(
  idToken: Claims & { iss: string; sub: string },
  userinfo: Claims,
  options: OidcOptions,
  accessToken: Claims = {},
): SsoProfile {
  const { groupsClaim = "groups", nameClaim, allowDomains = [], allowGroups = [], adminGroups = [] } = options;
  const claim = (name: string): unknown => claimIn(idToken, name) ?? claimIn(userinfo, name);
  const listed = claim(groupsClaim) ?? (options.groupsClaim && claimIn(accessToken, groupsClaim));
  const groups = [...new Set([listed].flat().filter(isName))].filter((group) => group === visible(group));
  const isIn = (named: readonly string[]): boolean => named.some((group) => groups.includes(group));

  const email = verifiedEmail([idToken, userinfo]);
  const name = nameClaim ? addressIn(claim(nameClaim)) : email;
  // Entra ID's `email` is whatever somebody typed in, unless `xms_edov` vouches for it. A `nameClaim` such as `upn` is not.
  const address = email ?? (isEntra(idToken) && nameClaim !== "email" ? name : undefined);
  // Google verifies the address of a private account too, which its company cannot close. Only `hd` says whose it is.
  const domain = address && (new URL(idToken.iss).hostname === GOOGLE ? idToken.hd : address.split("@")[1]);
  const isAtDomain = allowDomains.some((allowed) => allowed.toLowerCase() === domain);

  const called = [claim(nameClaim ?? "email"), claim("preferred_username"), claim("name")].find(isName) ?? idToken.sub;
  return {
    issuer: idToken.iss,
    subject: idToken.sub,
    label: name ?? clip(visible(called), 200),
    verified: name !== undefined,
    groups: groups.sort().slice(0, MAX_GROUPS),
    groupsWithheld: listed === undefined && hasGroupOverage(idToken, groupsClaim),
    admin: isIn(adminGroups),
    allowed: options.allowEveryone === true || isAtDomain || isIn(allowGroups) || isIn(adminGroups),
  };
}
