// A model's turn as a round: holding it, finding it again, waiting for its decision, and withdrawing it.
import { hasCode } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { newId } from "../../core/ids.js";
import type { JsonObject } from "../../core/json.js";
import type { CallView, RoundView } from "../../core/ledger.js";
import { isName } from "../../core/names.js";
import type { ApprovalRequest } from "../../core/request.js";
import { callIdsOf } from "../../core/round.js";
import { type HandleOptions, RoundHandle } from "../../gate/round-handle.js";
import { submitRound } from "../../gate/submit.js";
import { answerOf, type RefusalCause, refuseOverLimit, storedAnswer, type ToolAnswer } from "./answers.js";
import type { CallSite, Transcript } from "./call-site.js";
import { isBackground } from "./conversation.js";
import { effectsOf, underTurnKey } from "./keyed-turn.js";
import { type ForeignTool, isDelegation, toolboxOf } from "./tools.js";

export interface TurnCall {
  id: string;
  tool: string;
  args: unknown;
}

/** Calls that a model has just made, their tools, and the conversation that led to them. */
interface Turn {
  calls: TurnCall[];
  tools: ForeignTool[];
  messages: Transcript;
}

/** The round that holds a turn, or why there is none. */
export type HeldTurn = { round: string } | { refused: RefusalCause };

interface Decided {
  /** Still open, so the agent must pause. */
  request?: ApprovalRequest;
  /** By the provider's id, the arguments that replace the model's. */
  edits: Map<string, JsonObject>;
}

/** A round's key, from what identifies its turn. JSON escapes lone surrogates, which have no canonical form. */
export function keyOf(site: CallSite, ...identity: unknown[]): string {
  const agents = site.context.lineage.map(({ agent }) => agent);
  return `turn-${digest(JSON.stringify([agents, site.parentCall, identity]))}`;
}

/**
 * If the same conversation led to the very same calls before, and nobody had their results, this is a restart and
 * joins them. Otherwise they are new, whatever their ids, unless the app's key says that the user's turn is a repeat.
 */
async function submitTurn(
  site: CallSite,
  { calls, tools, messages }: Turn,
  signal?: AbortSignal,
): Promise<RoundHandle | { refused: RefusalCause }> {
  const { conversation } = site;
  const toolbox = await toolboxOf(site, tools);
  // Starting a sub-agent counts as a read, but to start it twice would repeat whatever it did.
  const subAgents = tools.filter((tool) => isDelegation(site, tool)).map(({ name }) => name);
  const turn = conversation && { ...conversation.mark, ...(subAgents.length > 0 && { startsAgent: true }) };
  const options = { tools: toolbox, messages: site.outerMessages ?? messages, signal, turn };
  const submit = (key: string): Promise<RoundHandle> =>
    submitRound(site.dependencies, site.context, calls, { key, ...options });
  const effects = [...effectsOf(calls, toolbox), ...subAgents];
  if (conversation?.mark.key && effects.length > 0) return underTurnKey(site, conversation, effects, submit);
  const texts = messages.map(({ role, content }) => [role, typeof content === "string" ? content : null]);
  const round = await submit(keyOf(site, texts, calls));
  return round.view.delivered ? submit(newId()) : round;
}

/** Uses the round that a transcript names, if it is this thread's. A transcript may name anything. */
export function withRound<Result>(
  { dependencies, context }: CallSite,
  id: unknown,
  options: HandleOptions,
  use: (round: RoundHandle) => Result | Promise<Result>,
): Promise<Result | undefined> {
  return dependencies.track(async () => {
    if (!isName(id)) return undefined;
    const view = await dependencies.ledger.wait({ round: id, version: 0, waitMs: 0 }).catch((error: unknown) => {
      if (!hasCode(error, "not_found")) throw error;
    });
    if (!view || view.run.owner !== context.owner || view.run.thread !== context.thread) return undefined;
    return use(new RoundHandle(dependencies, view, { lineage: context.lineage, ...options }));
  });
}

export function findRound(site: CallSite, id: unknown): Promise<RoundView | undefined> {
  return withRound(site, id, {}, ({ view }) => view);
}

/** Checks that calls from a saved transcript are those of the stored round. It never starts one, and never changes one. */
export async function reattach(site: CallSite, id: unknown, calls: TurnCall[]): Promise<RefusalCause | undefined> {
  try {
    const attached = await withRound(site, id, {}, ({ view: { key } }) =>
      key === undefined ? undefined : submitRound(site.dependencies, site.context, calls, { key, tools: new Map() }),
    );
    return attached ? undefined : "unrecorded";
  } catch (error) {
    if (hasCode(error, "round_conflict", "limit_exceeded", "invalid_input")) return "altered";
    throw error;
  }
}

/** Indexes a value for each call by every id that a transcript may have for it. */
function byCallId<Value>(calls: CallView[], of: (call: CallView) => Value): Map<string, Value> {
  return new Map(calls.flatMap((call) => callIdsOf(call).map((id) => [id, of(call)] as const)));
}

export function editsIn({ calls }: RoundView): Decided["edits"] {
  return byCallId(
    calls.filter(({ edit }) => edit),
    ({ args }) => structuredClone(args),
  );
}

async function decisionOn({ waitMs }: CallSite, round: RoundHandle): Promise<Decided> {
  await round.awaitDecision(isBackground(round.view) ? 0 : waitMs);
  const request = isBackground(round.view) ? undefined : round.openRequest();
  return { request, edits: request ? new Map() : editsIn(round.view) };
}

/** Runs outside the gate's tracked work, so that `onPause` may close the gate. */
async function announcePause<Given extends Decided>({ options }: CallSite, decided: Given): Promise<Given> {
  if (decided.request) await options.onPause?.(decided.request);
  return decided;
}

/** Waits, for as long as the site allows, until nobody is being asked. Nothing runs. */
export async function awaitDecision(site: CallSite, id: string, signal?: AbortSignal): Promise<Decided> {
  const decided = await withRound(site, id, { signal }, (round) => decisionOn(site, round));
  // Without a round, its thread was deleted. Each call is told so when the framework comes to run it.
  return announcePause(site, decided ?? { edits: new Map() });
}

export function holdTurn(site: CallSite, turn: Turn): Promise<HeldTurn> {
  return site.dependencies.track(async () => {
    const round = await submitTurn(site, turn).catch(refuseOverLimit);
    return "refused" in round ? round : { round: round.view.id };
  });
}

/**
 * Holds a turn and waits for its decision, as one piece of the gate's work. A framework may reject the moment that
 * it is aborted, and a gate closed between the two steps would then leave the request open.
 */
export async function holdAndAwait(
  site: CallSite,
  turn: Turn,
  signal?: AbortSignal,
): Promise<Decided & { held: HeldTurn }> {
  const decided = await site.dependencies.track(async () => {
    const round = await submitTurn(site, turn, signal).catch(refuseOverLimit);
    if ("refused" in round) return { held: round, edits: new Map() };
    return { held: { round: round.view.id }, ...(await decisionOn(site, round)) };
  });
  return announcePause(site, decided);
}

/** How each call of a round stands, by the provider's id. */
export function storedAnswers(round: RoundView): Map<string, ToolAnswer> {
  return byCallId(round.calls, (call) => storedAnswer(round, call));
}

/** Cancels whatever in a round has not started. Gives an answer for each call, by the provider's id. */
export async function withdraw(site: CallSite, id: unknown): Promise<Map<string, ToolAnswer>> {
  const answers = await withRound(site, id, {}, async (round) => {
    await round.withdraw();
    return byCallId(round.view.calls, (call) => answerOf(round.resultOf(call), true));
  });
  return answers ?? new Map();
}
