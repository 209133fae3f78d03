/** Why single sign-on let nobody in. Only the code travels in the address, so a link cannot put words on the page. */
export const SSO_REFUSALS = {
  unavailable: "The sign-in provider cannot be reached. Try again in a moment.",
  expired: "That sign-in took too long, or was begun in another tab or browser. Try again.",
  declined: "The provider did not sign you in.",
  failed: "The provider’s answer could not be accepted. The server’s log says why.",
  not_allowed: "Your account at the provider is not one that may use this Holdpoint. Ask an admin.",
  too_many_groups:
    "You are in more groups than the provider will list. Ask an admin to have it send only those that Holdpoint uses.",
  disabled: "Your account is disabled. Ask an admin.",
  waiting: "An admin must first confirm who you are. Ask one to admit you, and then sign in again.",
} as const;

export type SsoRefusal = keyof typeof SSO_REFUSALS;
