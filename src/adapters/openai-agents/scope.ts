// One run of the SDK: the outermost, or that of an agent used as a tool.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import type { RefusalCause } from "../shared/answers.js";
import { type CallSite, childSite } from "../shared/call-site.js";
import { entryOf } from "../shared/options.js";
import type { ForeignTool } from "../shared/tools.js";
import { holdAndAwait, type TurnCall } from "../shared/turn.js";
import type { Journal, PausedTurn } from "./saved.js";

/** Where a call stands: in a round that has been decided or still waits, or refused. */
export type HeldCall = { round: string; waiting: boolean } | { refused: RefusalCause };

export interface Scope {
  site: CallSite;
  /** The agent, or else the tool, that the site is already named for. */
  name: string;
  path: PausedTurn["path"];
  journal: Journal;
  signal?: AbortSignal;
  /** By path and call id. Shared by every scope under the outermost. */
  heldCalls: Map<string, HeldCall>;
  batch?: { tools: ForeignTool[]; calls: TurnCall[]; held: Promise<HeldCall> };
}

const scopes = new AsyncLocalStorage<Scope>();

export function inScope<Result>(scope: Scope, work: () => Result): Result {
  return scopes.run(scope, work);
}

export function currentScope(): Scope | undefined {
  return scopes.getStore();
}

export function rootScope(site: CallSite, name: string, journal: Journal, signal: AbortSignal | undefined): Scope {
  return { site, name, journal, signal, path: "", heldCalls: new Map() };
}

export function callKey(path: string, callId: string): string {
  return `${path} ${callId}`;
}

/** An agent that was handed the conversation is a child. Inside a tool, only one with an entry in `agents` can be recognised. */
export function siteFor({ site, name, path }: Scope, agent: string): CallSite {
  const isChild = agent !== name && (path === "" || entryOf(site.options.agents, agent) !== undefined);
  if (!isChild) return site;
  const { context, ...child } = childSite(site, agent);
  const lineage = context.lineage.map((link) =>
    site.context.lineage.includes(link) ? link : { ...link, handoff: true },
  );
  return { ...child, context: { ...context, lineage } };
}

async function hold(scope: Scope, agent: string, tools: ForeignTool[], calls: TurnCall[]): Promise<HeldCall> {
  // The SDK starts all of a turn's calls at once, so each has come by the next turn of the event loop.
  await setImmediate();
  scope.batch = undefined;
  const site = siteFor(scope, agent);
  const { held, request } = await holdAndAwait(site, { tools, calls, messages: scope.journal.said }, scope.signal);
  if ("refused" in held) return held;
  const { round } = held;
  if (request) scope.journal.paused.push({ round, agent, path: scope.path, callIds: calls.map(({ id }) => id) });
  return { round, waiting: request !== undefined };
}

/** Holds the call together with the rest of its turn, unless it is held already. */
export async function holdCall(scope: Scope, agent: string, tool: ForeignTool, call: TurnCall): Promise<HeldCall> {
  const key = callKey(scope.path, call.id);
  const known = scope.heldCalls.get(key);
  if (known) return known;
  if (!scope.batch) {
    const [tools, calls]: [ForeignTool[], TurnCall[]] = [[], []];
    scope.batch = { tools, calls, held: hold(scope, agent, tools, calls) };
  }
  scope.batch.tools.push(tool);
  scope.batch.calls.push(call);
  const heldCall = await scope.batch.held;
  scope.heldCalls.set(key, heldCall);
  return heldCall;
}
