// What the hook needs to know of a host. Each host has a file beside this one, which reads its input and words its
// answers. host-calls.ts takes a call through the gate, and cli/hook runs the process around them.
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
  /** Where the policy is sought from. The hook replaces what the host sent with the pinned project. */
  project: string;
  /** The host itself keeps `project` unchanged for the whole session. */
  hostKeepsProject?: boolean;
  /** It only updates the host's own state, such as a to-do list, or talks to its user. */
  bookkeeping: boolean;
  /** The host has a question of its own about it, which a rule of ours must not answer. */
  hostAsks?: boolean;
  /** The host would ignore an edit, and run the original. */
  uneditable?: boolean;
  /** Why it reaches further than its command or paths show. Every mode but `open` then asks. */
  caution?: string;
  /** The model's reason, if it asks to run outside the host's own sandbox. */
  leavesSandbox?: string;
  /** The host's name for the MCP server that has the tool, if that server is defined in its settings files. */
  mcpServer?: string;
}

/** Permission for a call to run. */
export interface Release {
  /** Somebody approved this very call, as against a rule, a mode or a grant. */
  approved: boolean;
  /** Arguments to run in place of the model's. `message` tells the model of an approver's edit. */
  edit?: { args: JsonObject; message?: string };
}

/** The answers to an event that can stop a call. `undefined` is silence. */
export interface Answers {
  allow(call: HostCall, release: Release): JsonObject | undefined;
  /** With `stop`, the host is also asked to end its turn. */
  deny(reason: string, stop?: boolean): JsonObject;
}

/** The host's names for its events. */
export interface Events {
  before: string;
  after: string[];
  /** For a host whose calls do not say where the session began. */
  start?: string;
  /** The user has sent a message. */
  message?: string;
  /** The host is about to show its own prompt. */
  permission?: string;
  /** A command that is written in a skill is about to run. */
  inline?: string;
  /** The user has stopped the turn, and the host has killed its waiting hooks. */
  interrupt?: string;
}

export type Stage = keyof Events;

/** How one host speaks to its hooks. */
export interface Dialect extends Answers {
  events: Events;
  /** Ends in time for the host's own default time-out. */
  defaultWaitMs: number;
  /** The name in rules of its tool for shell commands. */
  shellTool: string;
  callIn(payload: JsonObject): HostCall;
  outcomeIn(payload: JsonObject): HostOutcome;
  /** Answers an event after a call, with something for the model to read. */
  acknowledge(context?: string, event?: string): JsonObject | undefined;
  permission?: Answers;
  inline?: Answers;
  /** For a host that lets a hook open its prompt. */
  prompt?: {
    /** False where nobody would see it. */
    isAttended(payload: JsonObject): boolean;
    ask(reason: string, args?: JsonObject): JsonObject;
  };
  /** Whether the host's own prompt, which this event precedes, goes to a person and not to a model. */
  asksAPerson?(payload: JsonObject): boolean;
  /** The path is one of the host's own plan, memory or output files. */
  ownsFile?(call: HostCall, access: "read" | "write", realPath: string): boolean;
  /** For a host that runs our rewritten commands: what its own sandbox does to this one. */
  sandboxFor?(payload: JsonObject, call: HostCall): "none" | "confines" | "unknown";
  /** Its shell stays in the folder where the last command ended. */
  keepsFolder?: boolean;
  /** It sends SIGTERM to a hook whose call the user has cancelled. */
  cancelsBySignal?: boolean;
  /** Whether these new lines of the transcript show that the host has given up the call. */
  hasDropped?(id: string | undefined, lines: string): boolean;
}

export function stageOf({ events }: Dialect, event: unknown): Stage | undefined {
  return (Object.keys(events) as Stage[]).find((stage) => [events[stage]].flat().includes(event as string));
}
