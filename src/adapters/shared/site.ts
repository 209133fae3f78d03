// Where an agent's calls are made. An agent that starts inside a held tool is a child of the run that called it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { RunContext } from "../../core/ledger.js";
import type { ToolContext } from "../../gate/define-tool.js";
import { internalsOf, type Run, type RunInternals } from "../../gate/run.js";
import { childContext } from "../../gate/run-context.js";
import type { Conversation } from "./conversation.js";
import { entryOf, type SiteOptions } from "./options.js";

export type Said = readonly { role: string; content?: unknown }[];

export interface Site extends RunInternals {
  options: SiteOptions;
  waitMs: number;
  /** Inside a tool: the outermost agent's conversation. A sub-agent's "user" is a model, so its own is not shown. */
  said?: Said;
  /** Inside a tool: tells this call's sub-agent from any other, however alike their conversations. */
  within?: string;
  /** What the model was last sent. Absent until then. */
  conversation?: Conversation;
}

interface Enclosure {
  /** The site of any agent that the tool starts. */
  child: Site;
  /** The framework will call the tool again, and take its sub-agent up where it paused. */
  resumable: boolean;
  tool?: ToolContext;
}

const enclosure = new AsyncLocalStorage<Enclosure>();

export function insideTool<Result>(around: Enclosure, work: () => Result): Result {
  return enclosure.run(around, work);
}

/** Inside a held tool, its `idempotencyKey`, `signal` and the rest of what `defineTool`'s `run` is given. */
export function toolContext(): ToolContext | undefined {
  return enclosure.getStore()?.tool;
}

export function childSite(site: Site, name: string, id?: string): Site {
  const options = { agent: name, ...entryOf(site.options.agents, name), id };
  return { ...site, context: childContext(site.context, options) };
}

/** The enclosing chain, and then whatever the given run adds to it. */
function beneath(outer: RunContext, given: RunContext): RunContext {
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
export function siteOf(run: Run, options: SiteOptions, resumesInside = false): Site {
  const { dependencies, context } = internalsOf(run);
  const { waitMs = Infinity } = options;
  const around = enclosure.getStore();
  if (around?.child.dependencies.ledger !== dependencies.ledger) return { dependencies, context, options, waitMs };
  const { child, resumable } = around;
  const agents = { ...child.options.agents, ...options.agents };
  return {
    ...child,
    context: beneath(child.context, context),
    options: { onPause: child.options.onPause, ...options, agents },
    // A pause that nobody could resume would end the sub-agent with its work half done.
    waitMs: resumable && resumesInside ? (options.waitMs ?? child.waitMs) : Infinity,
  };
}
