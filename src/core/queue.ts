// The requests that wait for one person, in brief, so that an inbox can count, order and filter hundreds of them.
import type { Origin } from "./request.js";
import type { Risk } from "./tool.js";

/** The tool of a test request, which does nothing. */
export const TEST_TOOL = "holdpoint_test";

export interface QueueEntry extends Omit<Origin, "round" | "permissions"> {
  /** The request's. */
  id: string;
  fingerprint: string;
  createdAt: string;
  expiresAt?: string;
  /** Of each call that the reader sees. */
  tools: string[];
  /** The highest of theirs. */
  risk: Risk;
  /** A line about the arguments. Never what a person approves. */
  summary: string;
  /** The reader has approved every call, or had approved one that was then edited. */
  vote?: "approved" | "voided";
  /** The accounts are too few for one of its rules. */
  unmeetable?: boolean;
}

export interface Queue {
  /** Oldest first. */
  entries: QueueEntry[];
  /** How many wait. More than `entries` only where there are too many to list. */
  total: number;
  /** With a search, the ids of the entries that it finds. */
  found?: string[];
}
