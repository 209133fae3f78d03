import { userInfo } from "node:os";

export function osUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return process.env.USER || `uid-${process.getuid?.()}`;
  }
}
