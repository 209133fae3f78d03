// Paused turns in a saved transcript. It may have come from a browser, so it only says which round to look at.
import type { ModelMessage, ToolApprovalRequest, ToolCallPart, ToolContent } from "ai";
import { refusal, type ToolAnswer } from "../shared/answers.js";
import { findStoredCalls, isBackground, type Reconciled } from "../shared/conversation.js";
import { awaitDecision, editsIn, findRound, reattach, storedAnswers, withdraw } from "../shared/turn.js";
import { applyClicks } from "./clicks.js";
import { type Generation, isHeld, type Page, parseInput } from "./generation.js";
import { askAgain, closeShown } from "./page.js";
import { READER, textOutput } from "./prompt.js";

interface SavedTurn {
  /** The index of the assistant's message, and the index after the tool messages that follow it. */
  at: number;
  end: number;
  round: unknown;
  /** The calls that were held, or that have no result. */
  calls: { part: ToolCallPart; asked?: ToolApprovalRequest; answered: boolean }[];
}

const partsOf = (message: ModelMessage | undefined) => (Array.isArray(message?.content) ? message.content : []);
const roundOf = (part: ToolCallPart): unknown => part.providerOptions?.holdpoint?.round;

function turnAt(generation: Generation, messages: ModelMessage[], at: number): SavedTurn | undefined {
  if (messages[at]?.role !== "assistant") return undefined;
  let end = at + 1;
  while (messages[end]?.role === "tool") end++;
  const parts = messages.slice(at, end).flatMap((message) => [...partsOf(message)]);
  const calls = parts
    .filter((part) => part.type === "tool-call")
    .map((part) => ({
      part,
      asked: parts
        .filter((each) => each.type === "tool-approval-request")
        .find((each) => each.toolCallId === part.toolCallId),
      answered: parts.some((each) => each.type === "tool-result" && each.toolCallId === part.toolCallId),
    }))
    .filter(({ part, answered }) => isHeld(generation, part) && (!answered || roundOf(part) !== undefined));
  return calls[0] && { at, end, calls, round: roundOf(calls[0].part) };
}

/** Makes the assistant's message say what ran. An edit that the tool's own schema refuses never runs, so it is skipped. */
async function rewrite(
  generation: Generation,
  messages: ModelMessage[],
  { at, calls }: SavedTurn,
  argsById: Map<string, unknown>,
): Promise<void> {
  const replacements = new Map<unknown, unknown>();
  for (const call of calls.filter(({ part }) => argsById.has(part.toolCallId))) {
    const { part, asked } = call;
    const args = argsById.get(part.toolCallId);
    const input = await parseInput(generation, part.toolName, structuredClone(args)).catch(() => undefined);
    if (input === undefined) continue;
    call.part = { ...part, input };
    call.asked = asked && { ...asked, inputSchemaInput: args };
    replacements.set(part, call.part).set(asked, call.asked);
  }
  if (replacements.size === 0) return;
  const content = partsOf(messages[at]).map((part) => replacements.get(part) ?? part);
  messages[at] = { ...messages[at], content } as ModelMessage;
}

/** Gives each open call a result, without running any. */
function close(messages: ModelMessage[], turn: SavedTurn, answerFor: (part: ToolCallPart) => ToolAnswer): void {
  const content = turn.calls
    .filter(({ answered }) => !answered)
    .map(({ part }): ToolContent[number] => {
      const output = textOutput(answerFor(part));
      return { type: "tool-result", toolCallId: part.toolCallId, toolName: part.toolName, output };
    });
  if (content.length > 0) messages.splice(turn.end, 0, { role: "tool", content });
}

/** Closes a turn that the conversation has gone past. Whatever in it has not run never will, unless its approval outlives it. */
async function closePastTurn(generation: Generation, messages: ModelMessage[], turn: SavedTurn): Promise<void> {
  const view = await findRound(generation.site, turn.round);
  const open = view?.status === "pending" || turn.calls.some(({ answered }) => !answered);
  let answers = new Map<string, ToolAnswer>();
  if (view && isBackground(view)) answers = storedAnswers(view);
  else if (open) answers = await withdraw(generation.site, turn.round);
  if (view) await rewrite(generation, messages, turn, editsIn(view));
  close(messages, turn, (part) => answers.get(part.toolCallId) ?? refusal(part.toolName, "unrecorded"));
}

/** The messages without their responses to this turn's approvals. Only the store can approve a call. */
function withoutApprovalResponses(messages: ModelMessage[], { calls }: SavedTurn): ModelMessage[] {
  const ours = new Set(calls.map(({ asked }) => asked?.approvalId));
  return messages.flatMap((message): ModelMessage[] => {
    if (message.role !== "tool") return [message];
    const content = message.content.filter((part) => part.type === "tool-result" || !ours.has(part.approvalId));
    return content.length > 0 ? [{ ...message, content }] : [];
  });
}

/** A copy of the transcript that makes the SDK call each tool, which then does only what the store allows. */
async function withApprovals(generation: Generation, saved: ModelMessage[], turn: SavedTurn): Promise<ModelMessage[]> {
  const messages = [...saved];
  // The SDK parses the arguments again and compares, and saving may have turned a parsed value into text.
  const unparsed = turn.calls.map(
    ({ part, asked }) => [part.toolCallId, asked?.inputSchemaInput ?? part.input] as const,
  );
  await rewrite(generation, messages, turn, new Map(unparsed));
  const content = turn.calls.map(({ part, asked }): ToolContent[number] => {
    generation.rounds.set(part.toolCallId, { round: turn.round as string });
    generation.paused.add(part.toolCallId);
    return { type: "tool-approval-response", approvalId: asked?.approvalId ?? "", approved: true };
  });
  const rest = withoutApprovalResponses(messages, turn);
  // The SDK reads only the last message, which may hold answers for the provider's own tools.
  const last = rest.at(-1);
  if (last?.role !== "tool") return [...rest, { role: "tool", content }];
  return [...rest.slice(0, -1), { ...last, content: [...last.content, ...content] }];
}

function shownCalls(messages: ModelMessage[], { at, end, calls }: SavedTurn): Page["shown"] {
  const responses = messages
    .slice(at, end)
    .flatMap((message) => [...partsOf(message)])
    .filter((part) => part.type === "tool-approval-response");
  const shown = calls.map(({ part, asked: { approvalId = "" } = {} }) => {
    const response = responses.find((each) => each.approvalId === approvalId);
    return [part.toolCallId, { part, approvalId, response }] as const;
  });
  return new Map(shown);
}

/** Version 7 makes up a result for a denial that was only clicked. The call has yet to get its real one. */
function dropClickedDenials(messages: ModelMessage[]): void {
  const paused = new Set(
    messages
      .flatMap((message) => [...partsOf(message)])
      .flatMap((part) => (part.type === "tool-call" && roundOf(part) !== undefined ? [part.toolCallId] : [])),
  );
  for (const [at, message] of messages.entries()) {
    if (message.role !== "tool") continue;
    const content = message.content.filter(
      (part) =>
        !(part.type === "tool-result" && part.output.type === "execution-denied" && paused.has(part.toolCallId)),
    );
    if (content.length < message.content.length) messages[at] = { ...message, content };
  }
}

async function resumeTurn(
  generation: Generation,
  messages: ModelMessage[],
  turn: SavedTurn,
  signal: AbortSignal | undefined,
): Promise<Resumed> {
  const calls = turn.calls.map(({ part, asked }) => ({
    id: part.toolCallId,
    tool: part.toolName,
    args: asked?.inputSchemaInput ?? part.input,
  }));
  const whole = turn.calls.every(({ asked }) => asked);
  const refused = (await reattach(generation.site, turn.round, calls)) ?? (whole ? undefined : "altered");
  const { site, page } = generation;
  if (page) page.shown = shownCalls(messages, turn);
  if (refused) {
    if (page) closeShown(page);
    close(messages, turn, (part) => refusal(part.toolName, refused));
    return { messages: withoutApprovalResponses(messages, turn) };
  }
  if (page) await applyClicks(site, page, turn.round as string);
  const { request, edits } = await awaitDecision(site, turn.round as string, signal);
  if (request) {
    const round = page && (await findRound(site, turn.round));
    if (round) askAgain(page, round);
    return { messages: withoutApprovalResponses(messages, turn), waiting: true };
  }
  await rewrite(generation, messages, turn, edits);
  return { messages: await withApprovals(generation, messages, turn) };
}

interface Resumed {
  /** For the SDK. */
  messages: ModelMessage[];
  /** The last turn still waits for its decision. */
  waiting?: boolean;
}

/** Brings `saved` up to date in place, unless it is frozen, and resumes a paused turn at its end. */
export async function resumeTranscript(
  generation: Generation,
  saved: ModelMessage[],
  signal: AbortSignal | undefined,
): Promise<Resumed> {
  const messages = Object.isFrozen(saved) ? [...saved] : saved;
  if (generation.page) dropClickedDenials(messages);
  let stored: Reconciled["known"] | undefined;
  for (let at = 0; at < messages.length; at++) {
    const turn = turnAt(generation, messages, at);
    if (!turn) continue;
    let paused = turn.end === messages.length && turn.calls.every(({ answered }) => !answered);
    if (turn.round === undefined) {
      // Only a paused call names its round. This one may have run, in a stream that broke off before its result.
      stored ??= await findStoredCalls(generation.site, READER, messages);
      for (const { part } of turn.calls) turn.round ??= stored.get(part.toolCallId)?.round.id;
      if (turn.round !== undefined) paused &&= turn.calls.every(({ asked }) => asked);
    }
    if (paused) return resumeTurn(generation, messages, turn, signal);
    await closePastTurn(generation, messages, turn);
  }
  return { messages };
}
