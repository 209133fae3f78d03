import { randomUUID } from "node:crypto";

/** 80 random bits in hex, so that a short prefix is enough to name one. */
export function newId(): string {
  // randomUUID draws on a cached pool. These are the digits that hold no version mark.
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(24);
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}
