import { createHash } from "node:crypto";
import { HoldpointError, hasCode } from "../../core/errors.js";
import { newId } from "../../core/ids.js";
import type { RoundView } from "../../core/ledger.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { Round } from "../../core/round.js";
import { isAsking } from "../../gate/round-handle.js";
import type { Run } from "../../gate/run.js";
import { type ExecuteOptions, execute, submitRound, visibleMessages, WAIT_CHECKS } from "../../gate/submit.js";
import { checkOptions, is, listOf } from "../../schema/options.js";
import { answerOf, type RefusalCause, refusal, refuseOverLimit, type ToolAnswer } from "../shared/answers.js";
import { idMaker } from "../shared/call-ids.js";
import { type CallSite, siteOf } from "../shared/call-site.js";
import { type Reconciled, reconcile, withLostRounds } from "../shared/conversation.js";
import { effectsOf, underTurnKey } from "../shared/keyed-turn.js";
import type { HoldOptions } from "../shared/options.js";
import { keyOf, type TurnCall, withdraw } from "../shared/turn.js";
import { formatOf, type Message, type ProviderFormat, withoutRestored } from "./provider-format.js";

export type AnswerOptions = Pick<ExecuteOptions, "waitMs" | "signal" | "state"> & Pick<HoldOptions, "key">;

export interface Answered<Given> extends Pick<Round, "status" | "request" | "paused"> {
  /** The conversation to save. Unless `status` is `pending`, each call has its result and the arguments that ran. */
  messages: Given[];
}

interface OpenTurn {
  key: string;
  calls: TurnCall[];
  messages: Message[];
}

const LOOK_AGAIN_MS = 1000;
const ANY_LENGTH = { ...DEFAULT_LIMITS, messageBytes: Infinity };

/** `waitMs` is for people. A call that another process is running is waited for, since its result is on its way. */
async function runRound(
  site: CallSite,
  turn: OpenTurn,
  options: AnswerOptions,
): Promise<Round | { refused: RefusalCause }> {
  const { dependencies, context, conversation } = site;
  const messages = site.outerMessages ?? turn.messages;
  const runUnder = async (key: string): Promise<Round> => {
    for (let { waitMs } = site; ; waitMs = Math.max(waitMs, LOOK_AGAIN_MS)) {
      const given = { ...options, key, messages, waitMs };
      const round = await execute(dependencies, context, turn.calls, given, { turn: conversation?.mark });
      // Once the signal has aborted, every further wait would end at once.
      if (round.status !== "pending" || isAsking(round) || round.paused || options.signal?.aborted) return round;
    }
  };
  const effects = effectsOf(turn.calls, dependencies.tools);
  try {
    if (!conversation?.mark.key || effects.length === 0) return await runUnder(turn.key);
    // The model has only just made these, and has seen no result of them.
    for (const { id } of turn.calls) conversation.seenCalls.delete(id);
    return await underTurnKey(site, conversation, effects, runUnder);
  } catch (error) {
    return hasCode(error, "round_conflict") ? { refused: "altered" } : refuseOverLimit(error);
  }
}

/** The conversation has gone past this turn, so whatever in it has not run never will. */
async function cancelPastTurn(site: CallSite, { key, calls }: OpenTurn): Promise<ToolAnswer[]> {
  const { dependencies, context } = site;
  let answers = new Map<string, ToolAnswer>();
  try {
    // Without tools, calls that were never submitted are blocked, and so raise no card.
    const { view } = await dependencies.track(() =>
      submitRound(dependencies, context, calls, { key, tools: new Map() }),
    );
    const withdrawn = await withdraw(site, view.id);
    if (view.request || view.calls.some(({ status }) => status !== "blocked")) answers = withdrawn;
  } catch (error) {
    if (hasCode(error, "round_conflict")) answers = await withdraw(site, error.details.round);
    else if (!hasCode(error, "limit_exceeded")) throw error;
  }
  return calls.map(({ id, tool }) => answers.get(id) ?? refusal(tool, "unrecorded"));
}

/**
 * Finds a turn's round by its ids, where its digest may not: the history before a past turn may have been trimmed, and
 * the app's key for the last turn may not be given again.
 */
function roundByIds({ known, conversation }: Reconciled, [first]: TurnCall[], isLast: boolean): RoundView | undefined {
  const round = first && known.get(first.id)?.round;
  if (!isLast || !round) return round;
  const { key, lastUserMessage } = conversation.mark;
  const hasLostItsKey = round.turn?.key !== undefined && key === undefined;
  return hasLostItsKey && round.turn?.lastUserMessage === lastUserMessage ? round : undefined;
}

/**
 * Answers every call that has no result: those of the last turn by running them, and earlier ones by cancelling.
 * A turn's key is a digest of what was said and called before it, and of its own ids. Its arguments are left
 * out, so that changing them is a conflict, and not a new call.
 */
export async function answerTurns<Given extends Message>(
  provider: ProviderFormat,
  run: Run,
  given: readonly Given[],
  options: AnswerOptions,
): Promise<Answered<Given>> {
  checkOptions(provider.name, options, { ...WAIT_CHECKS, state: is.anything, key: is.name });
  if (!listOf(is.object)[0](given)) {
    throw new HoldpointError(
      "invalid_input",
      `${provider.name}: messages must be the whole conversation, as an array.`,
    );
  }
  const site = siteOf(run, { waitMs: options.waitMs, key: options.key });
  const [format, messages] = [formatOf(provider), withoutRestored(provider, given)];
  const reconciled = await reconcile(site, format, messages);
  site.conversation = reconciled.conversation;
  const past = createHash("sha256");
  const uniqueId = idMaker([]);
  let last: Pick<Round, "status" | "request"> = { status: "done" };

  for (let at = 0; at < messages.length; at++) {
    const message = messages[at] as Message;
    const made = provider.callsOf(message);
    let end = at + 1;
    while (made.length > 0 && end < messages.length && provider.answeredBy(messages[end] as Message).length > 0) end++;
    const following = messages.slice(at + 1, end);
    const answered = new Set(following.flatMap(provider.answeredBy));
    const calls = made.map((call) => {
      const id = uniqueId(call.id);
      return answered.has(call.id) ? call : { ...call, id };
    });
    const [visible] = visibleMessages([message], ANY_LENGTH);
    if (visible || calls.length > 0) past.update(JSON.stringify([visible, calls.map(({ id }) => id)]));
    if (made.every(({ id }) => answered.has(id))) continue;

    const storedKey = roundByIds(reconciled, calls, at + 1 === messages.length)?.key;
    const key = storedKey ?? keyOf(site, past.copy().digest("hex"));
    const turn = { key, calls, messages: messages.slice(0, at + 1) };
    let answers: ToolAnswer[];
    if (at + 1 < messages.length) answers = await cancelPastTurn(site, turn);
    else {
      const round = await runRound(site, turn, options);
      if ("refused" in round) {
        answers = calls.map(({ tool }) => refusal(tool, round.refused));
        // Under the id of another answer's call, a refused call would make it seem that the model had seen that one.
        for (const call of calls) if (reconciled.conversation.reservedIds.includes(call.id)) call.id = newId();
      } else {
        last = { status: round.status, request: round.request, ...(round.paused && { paused: round.paused }) };
        if (round.status === "pending") break;
        answers = round.results.map((result) => answerOf(result, false));
      }
    }
    const ran = calls.map((call, index) => ({ ...call, args: answers[index]?.edit ?? call.args }));
    const open = calls.flatMap(({ id }, index) =>
      answered.has(id) ? [] : [{ id, answer: answers[index] as ToolAnswer }],
    );
    messages.splice(at, end - at, provider.withCalls(message, ran), ...provider.withAnswers(following, open));
  }
  const tools = [...site.dependencies.tools.keys()];
  return { ...last, messages: withLostRounds(format, messages, reconciled, { tools, ownIds: true }) as Given[] };
}
