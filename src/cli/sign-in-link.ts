export const DEFAULT_PORT = 4653;

/** The token follows the `#`, so it reaches no log, and a program that previews the link does not use it up. */
export function signInLink(url: string, token: string): string {
  return `${url.replace(/\/+$/, "")}/#token=${token}`;
}
