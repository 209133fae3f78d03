import { randomUUID } from "node:crypto";

const SHORT = 8;
const ROUND_ID = 24;

/** 80 random bits in hex, so that a short prefix is enough to name one. */
export function newId(): string {
  // randomUUID draws on a cached pool. These are the digits that hold no version mark.
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(24);
}

/** The time, then 52 random bits. Five indexes hold it, and each grows at its end and not on a random page. */
export function newRoundId(now: number): string {
  return (now.toString(16).padStart(11, "0") + newId()).slice(0, ROUND_ID);
}

/** Starts with random digits, like `newId`, and holds its round's id, so that the store needs no index to find it. */
export function newCallId(round: string, position: number): string {
  return shortId(newId()) + round + position.toString(16);
}

/** The round to look in. It need not exist, nor hold such a call. */
export function roundIdIn(call: string): string {
  return call.slice(SHORT, SHORT + ROUND_ID);
}

export function shortId(id: string): string {
  return id.slice(0, SHORT);
}

/** Whether a searched word is long enough to be an id. A shorter one, such as `480`, is in some id by chance. */
export function mayBeId(word: string): boolean {
  return word.length >= SHORT;
}

export function shortRoundId(id: string): string {
  return id.slice(-SHORT);
}
