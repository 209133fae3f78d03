import type { JsonObject } from "../../core/json.js";
import type { HostOutcome } from "../../gate/hosted.js";

/** A tool call, as a coding agent describes it to a hook. */
export interface HostCall {
  /** Absent where the host gives none. */
  id?: string;
  tool: string;
  args: unknown;
  conversation?: string;
  subagent?: string;
  /** The file in which Claude Code keeps the conversation. */
  transcript?: string;
  cwd: string;
  /** Where the session began. The policy is sought from here, so that a `cd` cannot choose another. */
  project: string;
  /** It only keeps the host's own books, or talks to its user. */
  bookkeeping: boolean;
  /** The host has a question of its own about it, which a rule of ours must not answer. */
  hostAsks?: boolean;
  /** The host would ignore an edit, and run the original. */
  uneditable?: boolean;
}

/** Leave for a call to run. */
export interface Release {
  /** Somebody approved this very call, as against a rule, a mode or a grant. */
  approved: boolean;
  edit?: { args: JsonObject; message: string };
}

/** How one host speaks to its hooks. An answer of `undefined` is silence. */
export interface Dialect {
  /** The event before a call, and those after one. */
  events: { before: string; after: string[] };
  /** Ends in time for the host's own default time-out. */
  defaultWaitMs: number;
  callIn(payload: JsonObject): HostCall;
  outcomeIn(payload: JsonObject): HostOutcome;
  allow(call: HostCall, release: Release): JsonObject | undefined;
  deny(reason: string): JsonObject;
  /** Answers an event after a call. `editMessage` is for hosts whose `allow` could not pass it to the model. */
  acknowledge(editMessage?: string): JsonObject | undefined;
}
