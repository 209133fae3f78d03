import type { Cause } from "../core/ending.js";
import type { Json } from "../core/json.js";
import type { CallCard, Origin } from "../core/request.js";
import type { CallStatus } from "../core/states.js";
import type { Effect } from "../core/tool.js";

export type Tone = "plain" | "good" | "warn" | "bad";

/** A sentence for a person. It may hold text from a model or a user, which whoever draws it makes inert. */
export interface Statement {
  tone: Tone;
  text: string;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function askerOf({ agents, owner }: Pick<Origin, "agents" | "owner">): string {
  return agents.length > 0 ? `${agents.join(" › ")}, for ${owner}` : owner;
}

/** For a list: the owner is named only where it is not the reader. */
export function sourceOf(
  { agents, owner, thread, cwd }: Omit<Origin, "round" | "permissions">,
  reader: string,
): string {
  const place = thread === cwd ? cwd.split(/[\\/]/).at(-1) : thread;
  return [owner !== reader && owner, agents.join(" › "), place].filter(Boolean).join(" · ");
}

/** Takes calls, or their tools' names. */
export function toolsOf(calls: (CallCard | string)[]): string {
  const tools = calls.map((call) => (typeof call === "string" ? call : call.tool));
  const withCount = (tool: string): string => {
    const count = tools.filter((each) => each === tool).length;
    return count > 1 ? `${tool} ×${count}` : tool;
  };
  return [...new Set(tools)].map(withCount).join(", ");
}

/** The words before a pattern that is on offer, which say whose calls its grant would let through. */
export function patternScopeOf({ tool, remember }: CallCard): string {
  return `${remember.anyTool ? "Calls of any tool" : `${tool} calls`} that match`;
}

/** A line for a list. Never what a person approves. */
export function summaryOf({ args, commandArgument, footprint }: CallCard, { cwd }: Origin): string {
  const text = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));
  const brief = (value: Json): string =>
    (Array.isArray(value) && value.length > 0 ? value.map(text).join(" ") : text(value))
      .slice(0, 200)
      .replace(/\s+/g, " ");
  const command = commandArgument && args[commandArgument];
  if (command) return brief(command);
  if (footprint.length > 0) return footprint.map(({ text }) => brief(text.replace(` ${cwd}/`, " "))).join(", ");
  const pairs = Object.entries(args).map(([name, value]) => `${name}: ${brief(value)}`);
  return pairs.join(", ") || "no arguments";
}

export const EFFECT_WORDS: Record<Effect, string> = {
  read: "Only reads",
  idempotent: "Safe to repeat",
  reversible: "Reversible",
  irreversible: "Irreversible",
};

export const STATUS_WORDS: Record<CallStatus, [string, Tone]> = {
  submitted: ["Submitted", "plain"],
  reviewing: ["In review", "plain"],
  waiting: ["Waiting", "warn"],
  held: ["Held", "plain"],
  ready: ["Waits for its agent", "warn"],
  running: ["Running", "good"],
  released: ["Released", "good"],
  succeeded: ["Succeeded", "good"],
  failed: ["Failed", "bad"],
  unknown: ["Unknown", "warn"],
  denied: ["Denied", "bad"],
  blocked: ["Blocked", "bad"],
  expired: ["Expired", "plain"],
  cancelled: ["Cancelled", "plain"],
};

export const CAUSE_WORDS: Record<Cause, string> = {
  returned: "Succeeded",
  confirmed: "Confirmed as having happened",
  threw: "Failed",
  absent: "Found not to have happened",
  interrupted: "Interrupted, with its outcome unknown",
  released: "Released for its host to run",
  prompted: "Asked in the agent’s own prompt",
  unreported: "Released, and its host has not reported",
  refused: "Denied",
  policy: "Blocked by the policy",
  invalid_arguments: "Blocked: its arguments are not valid",
  unknown_tool: "Blocked: there is no such tool",
  duplicate_id: "Blocked: two calls share its id",
  precondition: "Blocked: its precondition failed",
  unattended: "Blocked: nobody was there to ask",
  unanswered: "Expired without an answer",
  uncollected: "Expired: the agent never came back for it",
  aborted: "Aborted",
  withdrawn: "Withdrawn by the agent",
  waiter_gone: "Cancelled: the agent stopped waiting",
  thread_deleted: "Cancelled: its thread was deleted",
  sibling_expired: "Cancelled: another call of its round expired",
  sibling_unknown: "Cancelled: the outcome of an earlier call is unknown",
};
