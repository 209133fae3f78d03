// One run of the SDK: the outermost, or that of an agent used as a tool.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import type { Refusal } from "../shared/answers.js";
import { entryOf } from "../shared/options.js";
import { childSite, type Site } from "../shared/site.js";
import type { ForeignTool } from "../shared/tools.js";
import { holdAndAwait, type TurnCall } from "../shared/turn.js";
import type { Journal, PausedTurn } from "./saved.js";

/** Where a call stands: in a round that has been decided or still waits, or refused. */
export type Ticket = { round: string; waiting: boolean } | { refused: Refusal };

export interface Scope {
  site: Site;
  /** The agent, or else the tool, that the site is already named for. */
  name: string;
  path: PausedTurn["path"];
  journal: Journal;
  signal?: AbortSignal;
  /** By path and call id. Shared by every scope under the outermost. */
  tickets: Map<string, Ticket>;
  gathering?: { tools: ForeignTool[]; calls: TurnCall[]; held: Promise<Ticket> };
}

const scopes = new AsyncLocalStorage<Scope>();

export function inScope<Result>(scope: Scope, work: () => Result): Result {
  return scopes.run(scope, work);
}

export function currentScope(): Scope | undefined {
  return scopes.getStore();
}

export function rootScope(site: Site, name: string, journal: Journal, signal: AbortSignal | undefined): Scope {
  return { site, name, journal, signal, path: "", tickets: new Map() };
}

export function ticketKey(path: string, callId: string): string {
  return `${path} ${callId}`;
}

/** An agent that was handed the conversation is a child. Inside a tool, only one with options of its own can be told. */
export function siteFor({ site, name, path }: Scope, agent: string): Site {
  const isChild = agent !== name && (path === "" || entryOf(site.options.agents, agent) !== undefined);
  if (!isChild) return site;
  const { context, ...child } = childSite(site, agent);
  const lineage = context.lineage.map((link) =>
    site.context.lineage.includes(link) ? link : { ...link, handoff: true },
  );
  return { ...child, context: { ...context, lineage } };
}

async function hold(scope: Scope, agent: string, tools: ForeignTool[], calls: TurnCall[]): Promise<Ticket> {
  // The SDK starts all of a turn's calls at once, so each has come by the next turn of the event loop.
  await setImmediate();
  scope.gathering = undefined;
  const site = siteFor(scope, agent);
  const { held, request } = await holdAndAwait(site, { tools, calls, said: scope.journal.said }, scope.signal);
  if ("refused" in held) return held;
  const { round } = held;
  if (request) scope.journal.paused.push({ round, agent, path: scope.path, callIds: calls.map(({ id }) => id) });
  return { round, waiting: request !== undefined };
}

/** The call's ticket, from holding it together with the rest of its turn if it has none yet. */
export async function ticketFor(scope: Scope, agent: string, tool: ForeignTool, call: TurnCall): Promise<Ticket> {
  const key = ticketKey(scope.path, call.id);
  const known = scope.tickets.get(key);
  if (known) return known;
  if (!scope.gathering) {
    const [tools, calls]: [ForeignTool[], TurnCall[]] = [[], []];
    scope.gathering = { tools, calls, held: hold(scope, agent, tools, calls) };
  }
  scope.gathering.tools.push(tool);
  scope.gathering.calls.push(call);
  const ticket = await scope.gathering.held;
  scope.tickets.set(key, ticket);
  return ticket;
}
