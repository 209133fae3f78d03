// Where an agent's calls are made. An agent that starts inside a held tool is a child of the run that called it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { RunContext, TurnMark } from "../../core/ledger.js";
import type { ToolContext } from "../../gate/define-tool.js";
import { internalsOf, type Run, type RunInternals } from "../../gate/run.js";
import { childContext } from "../../gate/run-context.js";
import { type AdapterOptions, entryOf } from "./options.js";

export type Transcript = readonly { role: string; content?: unknown }[];

export interface Conversation {
  /** For the rounds that the model makes next. */
  mark: TurnMark;
  /** By id, the tool of each call that the model has seen. */
  seenCalls: Map<string, string>;
  /**
   * The ids of the calls in other answers to this same turn. Some providers number calls from 0 in each answer, and a
   * new call under one of these ids would make it seem that the model had seen the other answer's.
   */
  reservedIds: string[];
}

/** A run, with the adapter's options and the agent's place among sub-agents. Every shared function takes one. */
export interface CallSite extends RunInternals {
  options: AdapterOptions;
  waitMs: number;
  /** For a sub-agent: the outermost agent's conversation, which cards show, since a sub-agent's "user" is a model. */
  outerMessages?: Transcript;
  /** For a sub-agent: the id of the call that started it, which tells it from others with the same conversation. */
  parentCall?: string;
  /** Describes the last prompt that the model was sent. Absent before the first. */
  conversation?: Conversation;
}

interface EnclosingTool {
  /** The site of any agent that the tool starts. */
  child: CallSite;
  /** The framework will call the tool again, and resume its sub-agent where it paused. */
  resumable: boolean;
  tool?: ToolContext;
}

const enclosingTool = new AsyncLocalStorage<EnclosingTool>();

export function insideTool<Result>(enclosing: EnclosingTool, work: () => Result): Result {
  return enclosingTool.run(enclosing, work);
}

/** Inside a held tool, its `idempotencyKey`, `signal` and the rest of what `defineTool`'s `run` is given. */
export function toolContext(): ToolContext | undefined {
  return enclosingTool.getStore()?.tool;
}

export function childSite(site: CallSite, name: string, id?: string): CallSite {
  const options = { agent: name, ...entryOf(site.options.agents, name), id };
  return { ...site, context: childContext(site.context, options) };
}

/** The enclosing tool's chain of runs, followed by the links that the given run adds to it. */
function nestedContext(outer: RunContext, given: RunContext): RunContext {
  const known = new Set(outer.lineage.map(({ id }) => id));
  const added = given.lineage.filter((link, depth) => !known.has(link.id) && (depth > 0 || link.mode));
  const ownChild = given.lineage.length > 1 && added.length > 0;
  if (ownChild && added[0]) added[0] = { ...added[0], parentPermissions: outer.permissions };
  return {
    ...outer,
    ...(ownChild && { cwd: given.cwd, permissions: given.permissions }),
    lineage: [...outer.lineage, ...added],
    unattended: outer.unattended || given.unattended,
  };
}

/** `resumesInside`: this framework can pause an agent that runs inside one of its tools. */
export function siteOf(run: Run, options: AdapterOptions, resumesInside = false): CallSite {
  const { dependencies, context } = internalsOf(run);
  const { waitMs = Infinity } = options;
  const enclosing = enclosingTool.getStore();
  if (enclosing?.child.dependencies.ledger !== dependencies.ledger) return { dependencies, context, options, waitMs };
  const { child, resumable } = enclosing;
  const agents = { ...child.options.agents, ...options.agents };
  return {
    ...child,
    context: nestedContext(child.context, context),
    options: { onPause: child.options.onPause, ...options, agents },
    // A pause that nobody could resume would end the sub-agent with its work half done.
    waitMs: resumable && resumesInside ? (options.waitMs ?? child.waitMs) : Infinity,
  };
}
