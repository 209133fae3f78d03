import { createHash } from "node:crypto";
import { HoldpointError, hasCode } from "../../core/errors.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { checkOptions, is, listOf } from "../../core/options.js";
import type { Round } from "../../core/round.js";
import { type ExecuteOptions, execute, WAIT_CHECKS } from "../../gate/execute.js";
import { visibleMessages } from "../../gate/round-input.js";
import type { Run } from "../../gate/run.js";
import { isAsking } from "../../gate/stepwise.js";
import { type Answer, answerOf, type Refusal, refusal, refuseOverLimit } from "../shared/answers.js";
import { idMaker } from "../shared/call-ids.js";
import { type Site, siteOf } from "../shared/site.js";
import { keyOf, type TurnCall, withdraw } from "../shared/turn.js";
import type { Dialect, Message } from "./dialect.js";

export type AnswerOptions = Pick<ExecuteOptions, "waitMs" | "signal" | "state">;

export interface Answered<Given> extends Pick<Round, "status" | "request"> {
  /** The conversation to save. Unless `status` is `pending`, each call has its result and the arguments that ran. */
  messages: Given[];
}

interface OpenTurn {
  key: string;
  calls: TurnCall[];
  said: Message[];
}

const LOOK_AGAIN_MS = 1000;
const ANY_LENGTH = { ...DEFAULT_LIMITS, messageBytes: Infinity };

/** `other` is the round that the turn's key names, if that has other calls. */
type Tried = Round | { refused: Refusal; other?: string };

async function tryRound(site: Site, { key, calls, said }: OpenTurn, options: AnswerOptions): Promise<Tried> {
  try {
    return await execute(site.parts, site.context, calls, { ...options, key, messages: site.said ?? said });
  } catch (error) {
    if (hasCode(error, "round_conflict")) return { refused: "altered", other: error.details.round as string };
    return refuseOverLimit(error);
  }
}

/** `waitMs` is for people. A call that another process is running is waited for, since its result is on its way. */
async function runRound(site: Site, turn: OpenTurn, options: AnswerOptions): Promise<Tried> {
  for (let { waitMs } = site; ; waitMs = Math.max(waitMs, LOOK_AGAIN_MS)) {
    const round = await tryRound(site, turn, { ...options, waitMs });
    if ("refused" in round || round.status !== "pending" || isAsking(round)) return round;
    // Every further wait would end at once.
    if (options.signal?.aborted) return round;
  }
}

/** The conversation has gone past this turn, so whatever in it has not run never will. */
async function giveUp(site: Site, turn: OpenTurn): Promise<Answer[]> {
  // Without tools, calls that were never submitted are blocked, and so raise no card.
  const round = await tryRound({ ...site, parts: { ...site.parts, tools: new Map() } }, turn, {
    signal: AbortSignal.abort(),
  });
  const answers = await withdraw(site, "refused" in round ? round.other : round.id);
  const unknown = "id" in round && !round.request && round.results.every(({ status }) => status === "blocked");
  return turn.calls.map(({ id, tool }) => (unknown ? undefined : answers.get(id)) ?? refusal(tool, "unrecorded"));
}

/**
 * Answers every call that has no result: those of the last turn by running them, and earlier ones by cancelling.
 * A turn's key is a digest of what was said and called before it, and of its own ids. Its arguments are left
 * out, so that changing them is a conflict, and not a new call.
 */
export async function answerTurns<Given extends Message>(
  dialect: Dialect,
  run: Run,
  given: readonly Given[],
  options: AnswerOptions,
): Promise<Answered<Given>> {
  checkOptions(dialect.name, options, { ...WAIT_CHECKS, state: is.anything });
  if (!listOf(is.object)[0](given)) {
    throw new HoldpointError("invalid_input", `${dialect.name}: messages must be the whole conversation, as an array.`);
  }
  const site = siteOf(run, { waitMs: options.waitMs });
  const messages: Message[] = [...given];
  const past = createHash("sha256");
  const newId = idMaker([]);
  let last: Pick<Round, "status" | "request"> = { status: "done" };

  for (let at = 0; at < messages.length; at++) {
    const message = messages[at] as Message;
    const made = dialect.callsOf(message);
    let end = at + 1;
    while (made.length > 0 && end < messages.length && dialect.answeredBy(messages[end] as Message).length > 0) end++;
    const following = messages.slice(at + 1, end);
    const answered = new Set(following.flatMap(dialect.answeredBy));
    const calls = made.map((call) => {
      const id = newId(call.id);
      return answered.has(call.id) ? call : { ...call, id };
    });
    const [spoken] = visibleMessages([message], ANY_LENGTH);
    if (spoken || calls.length > 0) past.update(JSON.stringify([spoken, calls.map(({ id }) => id)]));
    if (made.every(({ id }) => answered.has(id))) continue;

    const turn = { key: keyOf(site, past.copy().digest("hex")), calls, said: messages.slice(0, at + 1) };
    let answers: Answer[];
    if (at + 1 < messages.length) answers = await giveUp(site, turn);
    else {
      const round = await runRound(site, turn, options);
      if ("refused" in round) answers = calls.map(({ tool }) => refusal(tool, round.refused));
      else {
        last = { status: round.status, request: round.request };
        if (round.status === "pending") break;
        answers = round.results.map((result) => answerOf(result, false));
      }
    }
    const ran = calls.map((call, index) => ({ ...call, args: answers[index]?.edit ?? call.args }));
    const open = calls.flatMap(({ id }, index) => (answered.has(id) ? [] : [{ id, answer: answers[index] as Answer }]));
    messages.splice(at, end - at, dialect.withCalls(message, ran), ...dialect.withAnswers(following, open));
  }
  return { ...last, messages: messages as Given[] };
}
