// A model's turn as a round: holding it, finding it again, waiting for its decision, and giving it up.
import { hasCode } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { newId } from "../../core/ids.js";
import type { JsonObject } from "../../core/json.js";
import type { RoundView } from "../../core/ledger.js";
import { isName } from "../../core/names.js";
import type { ApprovalRequest } from "../../core/request.js";
import { follow, isAsking, readRound, submitOnly } from "../../gate/stepwise.js";
import { type Answer, answerOf, type Refusal, refuseOverLimit, resultIn } from "./answers.js";
import type { Said, Site } from "./site.js";
import { type ForeignTool, toolboxOf } from "./tools.js";

export interface TurnCall {
  id: string;
  tool: string;
  args: unknown;
}

/** The round that holds a turn, or why there is none. */
export type Held = { round: string } | { refused: Refusal };

/** Lone surrogates, which have no canonical form, are escaped on the way. */
export function keyOf(site: Site, ...identity: unknown[]): string {
  const agents = site.context.lineage.map(({ agent }) => agent);
  return `turn-${digest(JSON.stringify([agents, site.within, identity]))}`;
}

/**
 * Submits calls that a model has just made. If the same conversation led to the very same calls before, and
 * nobody had their results, this is a restart and joins them. Otherwise they are new, whatever their ids.
 */
export async function holdTurn(site: Site, tools: ForeignTool[], calls: TurnCall[], said: Said): Promise<Held> {
  const run = { context: site.context, parts: { ...site.parts, tools: await toolboxOf(site, tools) } };
  const messages = site.said ?? said;
  const texts = said.map(({ role, content }) => [role, typeof content === "string" ? content : null]);
  try {
    const view = await submitOnly(run, calls, { key: keyOf(site, texts, calls), messages });
    return { round: view.delivered ? (await submitOnly(run, calls, { key: newId(), messages })).id : view.id };
  } catch (error) {
    return refuseOverLimit(error);
  }
}

/** The round that a transcript names, if it is this thread's. A transcript may name anything. */
export async function findRound({ parts, context }: Site, round: unknown): Promise<RoundView | undefined> {
  if (!isName(round)) return undefined;
  try {
    const view = await parts.track(() => readRound(parts, round));
    return view.run.owner === context.owner && view.run.thread === context.thread ? view : undefined;
  } catch (error) {
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}

/** Takes up a round for calls that come from a saved transcript. It never starts one, and never changes one. */
export async function reattach(site: Site, round: unknown, calls: TurnCall[]): Promise<Refusal | undefined> {
  const key = (await findRound(site, round))?.key;
  if (key === undefined) return "unrecorded";
  try {
    await submitOnly({ context: site.context, parts: { ...site.parts, tools: new Map() } }, calls, { key });
    return undefined;
  } catch (error) {
    if (hasCode(error, "round_conflict", "limit_exceeded", "invalid_input")) return "altered";
    throw error;
  }
}

interface Decided {
  /** Still open, so the agent must pause. */
  request?: ApprovalRequest;
  /** By the provider's id, the arguments that replace the model's. */
  edits: Map<string, JsonObject>;
}

export function editsIn({ calls }: RoundView): Decided["edits"] {
  return new Map(calls.filter((call) => call.edit).map((call) => [call.callId, call.args]));
}

/** Waits, for as long as the site allows, until nobody is being asked. Nothing runs. */
export async function awaitDecision(site: Site, round: string, signal?: AbortSignal): Promise<Decided> {
  try {
    const view = await follow(site, round, { waitMs: site.waitMs, signal });
    const request = isAsking(view) ? view.request : undefined;
    if (!request) return { edits: editsIn(view) };
    await site.options.onPause?.(request);
    return { request, edits: new Map() };
  } catch (error) {
    // The thread was deleted. Each call is told so when the framework comes to run it.
    if (hasCode(error, "not_found")) return { edits: new Map() };
    throw error;
  }
}

/**
 * Holds a turn and waits for its decision, as one piece of the gate's work. A framework may reject the moment that
 * it is aborted, and a gate closed between the two steps would then leave the request open.
 */
export function holdAndAwait(
  site: Site,
  turn: { tools: ForeignTool[]; calls: TurnCall[]; said: Said },
  signal: AbortSignal | undefined,
): Promise<Decided & { held: Held }> {
  return site.parts.track(async () => {
    const within: Site = { ...site, parts: { ...site.parts, track: (work) => work() } };
    const held = await holdTurn(within, turn.tools, turn.calls, turn.said);
    return "refused" in held
      ? { held, edits: new Map() }
      : { ...(await awaitDecision(within, held.round, signal)), held };
  });
}

/** Cancels whatever in a round has not started. Gives an answer for each call, by the provider's id. */
export async function withdraw(site: Site, round: unknown): Promise<Map<string, Answer>> {
  const found = await findRound(site, round);
  if (!found) return new Map();
  const view = await follow(site, found.id, { waitMs: 0, signal: AbortSignal.abort() });
  return new Map(view.calls.map((call) => [call.callId, answerOf(resultIn(view, call), true)]));
}
