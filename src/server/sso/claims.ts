import type { Vouched } from "../../accounts/provided.js";
import { isName } from "../../core/names.js";
import { clip, visible } from "../../core/visible.js";
import { GOOGLE, type OidcOptions } from "./options.js";

type Claims = Record<string, unknown>;

/** ASCII alone, since other letters can look like these, or turn into them in lower case. */
const ADDRESS = /^[\w.+'-]{1,64}@([a-z0-9.-]{1,255})$/i;
/** Each is a parameter in every query that is made for the person. */
const MOST_GROUPS = 1000;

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

/** The address and the word on it come from one source. Some providers give that word as text. */
function verifiedEmail(sources: Claims[]): string | undefined {
  return addressIn(sources.find((claims) => [true, "true"].includes(claims.email_verified as string))?.email);
}

export function lacksClaims(idToken: Claims, { groupsClaim = "groups", nameClaim = "email" }: OidcOptions): boolean {
  return [groupsClaim, nameClaim, "email_verified"].some((name) => claimIn(idToken, name) === undefined);
}

/** What the claims come to under the server's settings. The ID token's outrank those of userinfo. */
export function vouchedBy(
  idToken: Claims & { iss: string; sub: string },
  userinfo: Claims,
  options: OidcOptions,
): Vouched {
  const { groupsClaim = "groups", nameClaim, allowDomains = [], allowGroups = [], adminGroups = [] } = options;
  const claim = (name: string): unknown => claimIn(idToken, name) ?? claimIn(userinfo, name);
  const groups = [...new Set([claim(groupsClaim)].flat().filter(isName))].filter((group) => group === visible(group));
  const isIn = (named: readonly string[]): boolean => named.some((group) => groups.includes(group));

  const email = verifiedEmail([idToken, userinfo]);
  // Google verifies the address of a private account too, which its company cannot close. Only `hd` says whose it is.
  const domain = email && (new URL(idToken.iss).hostname === GOOGLE ? idToken.hd : email.split("@")[1]);
  const isAtDomain = allowDomains.some((allowed) => allowed.toLowerCase() === domain);

  const name = nameClaim ? addressIn(claim(nameClaim)) : email;
  const called = [claim(nameClaim ?? "email"), claim("preferred_username"), claim("name")].find(isName) ?? idToken.sub;
  return {
    issuer: idToken.iss,
    subject: idToken.sub,
    label: name ?? clip(visible(called), 200),
    verified: name !== undefined,
    groups: groups.sort().slice(0, MOST_GROUPS),
    admin: isIn(adminGroups),
    allowed: options.allowEveryone === true || isAtDomain || isIn(allowGroups) || isIn(adminGroups),
  };
}
