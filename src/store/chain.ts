// The hashes that chain the audit trail. They are part of format 2, so they never change.
//
//   digest = H(salt, the event's columns)      known before the commit, so it needs no lock
//   link   = H(previous link, seq, digest)     known once the event has its place
//
// A row holds two of salt, digest and link. Unsealed, it has the salt and the digest. Sealed, the salt and the link,
// since its digest can be worked out. Erased, the digest and the link: without the salt nobody can guess what it held.
import { hash, randomBytes } from "node:crypto";
import type { EventRow } from "./rows.js";

/** 192 bits of SHA-256, and 96 of salt, in base64url. */
const HASH_CHARACTERS = 32;
const SALT_CHARACTERS = 16;
const SALTS_AT_ONCE = 256;

/** Starts the salt of an event that format 1 wrote. The digest covers it, and no other salt has a dot. */
export const MIGRATED_MARK = "1.";

export type EventContent = Omit<EventRow, "seq">;

/** An event's place in the chain. */
export interface ChainHead {
  seq: number;
  link: string;
}

export interface Seal extends ChainHead {
  /** The `seq` of the event before, where that is not `seq - 1`. It lets a check name a missing event. */
  follows: number | null;
}

export const CHAIN_START: ChainHead = { seq: 0, link: "" };

let salts = "";

export function newSalt(): string {
  salts ||= randomBytes((SALTS_AT_ONCE * SALT_CHARACTERS * 3) / 4).toString("base64url");
  const salt = salts.slice(0, SALT_CHARACTERS);
  salts = salts.slice(SALT_CHARACTERS);
  return salt;
}

export function chainHash(text: string): string {
  return hash("sha256", text, "base64url").slice(0, HASH_CHARACTERS);
}

export function eventDigest(salt: string, { at, owner, thread, gate, round_id, data }: EventContent): string {
  return chainHash(JSON.stringify([salt, at, owner, thread, gate, round_id]) + data);
}

export function sealAfter(previous: ChainHead, seq: number, digest: string): Seal {
  const follows = previous.seq === seq - 1 ? null : previous.seq;
  return { seq, link: chainHash(`${previous.link} ${seq} ${digest}`), follows };
}

/** What an event is written with where it cannot be sealed at once. */
export function unsealed(content: EventContent): { salt: string; digest: string } {
  const salt = newSalt();
  return { salt, digest: eventDigest(salt, content) };
}
