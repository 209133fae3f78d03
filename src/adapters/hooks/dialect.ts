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
  /** The file in which the host keeps the conversation. */
  transcript?: string;
  cwd: string;
  /** Where the policy is sought from. A dialect gives the host's word for it, which the hook replaces with the pinned one. */
  project: string;
  /** The host itself holds `project` still for the whole session. */
  hostKeepsProject?: boolean;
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
  /** The event before a call, and those after one. `start` is for a host whose calls do not say where the session began. */
  events: { before: string; after: string[]; start?: string };
  /** Ends in time for the host's own default time-out. */
  defaultWaitMs: number;
  callIn(payload: JsonObject): HostCall;
  outcomeIn(payload: JsonObject): HostOutcome;
  allow(call: HostCall, release: Release): JsonObject | undefined;
  deny(reason: string): JsonObject;
  /** Answers an event after a call. `editMessage` is for hosts whose `allow` could not pass it to the model. */
  acknowledge(editMessage?: string): JsonObject | undefined;
}
