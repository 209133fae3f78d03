// Where a value on a card came from.
import { clip } from "./visible.js";

/**
 * The first three vouch. `unlabelled`: a result that `sources` does not name. `written`: the arguments of a call that
 * may have changed something. `echoed`: a trusted result that only repeated the agent.
 */
export const VALUE_SOURCES = [
  "user",
  "trusted",
  "approved",
  "untrusted",
  "unlabelled",
  "written",
  "echoed",
  "nowhere",
] as const;

/** A recipient, URL or account in a held call, or any other value that a condition gave to `vouched`. */
export interface ValueSource {
  value: string;
  vouched: boolean;
  /** What vouches for it, or else where it first appeared. */
  source: (typeof VALUE_SOURCES)[number];
  /** With `user`: the thread's owner. */
  by?: string;
  /** The tool whose call that was. */
  tool?: string;
  /** It is vouched for, but appeared first in the result of this untrusted tool. */
  firstIn?: string;
  /** A condition asked about it, so a person's approval of this call vouches for it in the thread. */
  checked: boolean;
}

/** A `reader` who wrote the value is called "you". */
export function describeSource({ source, by = "the user", tool, firstIn }: ValueSource, reader?: string): string {
  const words = {
    user: `${by === reader ? "you" : by} wrote this`,
    trusted: `in the result of ${tool}, which is trusted`,
    approved: `approved earlier, in a call to ${tool}`,
    untrusted: `only in the result of ${tool}, which is untrusted`,
    unlabelled: `only in the result of ${tool}, which nothing vouches for`,
    written: `first in the agent's own call to ${tool}`,
    echoed: `${tool} only repeated it from the agent's own call`,
    nowhere: "not in the user's words, or in any result that is kept",
  }[source];
  return firstIn ? `${words}; first seen in the result of ${firstIn}, which is untrusted` : words;
}

/** The value is quoted, so that it cannot pass for a mark. The card's arguments have it whole. */
export function sourceLine(source: ValueSource, reader?: string): string {
  return `${JSON.stringify(clip(source.value, 200))}: ${describeSource(source, reader)}`;
}
