import { randomBytes } from "node:crypto";
import { digest } from "../core/fingerprint.js";

/** A prefix tells a token's kind at a glance, and lets a secret scanner find one. */
const PREFIX = { key: "hpk_", signIn: "hps_", link: "hpl_" } as const;

export interface Token {
  token: string;
  digest: string;
}

/** 256 random bits, so a fast digest is enough to store. */
export function newToken(kind: keyof typeof PREFIX): Token {
  const token = PREFIX[kind] + randomBytes(32).toString("base64url");
  return { token, digest: digestOfToken(token) };
}

export function digestOfToken(token: string): string {
  return digest(token.toWellFormed());
}

export function isKey(token: string): boolean {
  return token.startsWith(PREFIX.key);
}
