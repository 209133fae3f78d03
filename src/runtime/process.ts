import { userInfo } from "node:os";

export function osUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return process.env.USER || `uid-${process.getuid?.()}`;
  }
}

/** For a program that we start. Holdpoint's own variables can hold a server's key, or the store's password. */
export function environmentForChild(): Record<string, string> {
  // Windows ignores the case of a name.
  const kept = Object.entries(process.env).filter(([name]) => !/^HOLDPOINT_/i.test(name));
  return Object.fromEntries(kept) as Record<string, string>;
}
