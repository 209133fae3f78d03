// Where a value on a card came from.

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
