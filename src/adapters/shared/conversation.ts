// A transcript can lose calls: a browser's tab is stale, or a framework drops a call that has no result. The store
// cannot. So each round is marked with its place in the conversation, and before the model is asked, the thread's
// rounds are compared with what it is about to be sent.
import { hasCode } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import type { JsonObject } from "../../core/json.js";
import type { CallView, RoundView, TurnMark } from "../../core/ledger.js";
import { callIdsOf } from "../../core/round.js";
import { maskSecrets } from "../../core/secrets.js";
import { RoundHandle } from "../../gate/round-handle.js";
import { hasOwnThread } from "../../gate/run-context.js";
import { type Answer, retold } from "./answers.js";
import type { Site } from "./site.js";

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

export interface LostCall {
  id: string;
  tool: string;
  args: JsonObject;
  answer: Answer;
}

/** How to read one framework's conversation. */
export interface TranscriptReader<Message> {
  /** Undefined unless the user wrote it. */
  userText(message: Message): string | undefined;
  callsOf(message: Message): { id: string; tool: string }[];
}

/** How to add to it as well. */
export interface TranscriptFormat<Message> extends TranscriptReader<Message> {
  userMessage(text: string): Message;
  /** A turn with these calls, and their results. */
  turnOf(calls: LostCall[]): Message[];
}

export interface Recalled {
  conversation: Conversation;
  /** By the transcript's id, the stored calls that it has. */
  known: Map<string, { round: RoundView; call: CallView }>;
  /** The rounds that it lacks, each with the number of the user's messages that belong before it. */
  lost: { round: RoundView; after: number }[];
}

/** A transcript, as far as finding its rounds goes. */
interface Outline {
  /** Digests of the user's messages. */
  said: string[];
  calls: { id: string; tool: string; after: string | undefined }[];
}

/** Some providers refuse a conversation that the user does not open. */
export const OPENING = "(Earlier messages are not shown.)";
/** Starts the id of a call that is put back under an id of ours. */
export const RESTORED_ID = "holdpoint_";
/** An app may trim its history on purpose, and must not get it all back. */
export const MOST_RESTORED_ROUNDS = 10;

let hasWarnedOfServer = false;

/** As JSON, since a lone surrogate has no canonical form. */
const shortDigest = (value: unknown): string => digest(JSON.stringify(value)).slice(0, 32);

/** Its approval outlives its turn: the model was told that it is pending, and the conversation went on. */
export function isBackground({ turn, request }: RoundView): boolean {
  return request?.calls.every(({ tool }) => turn?.background?.includes(tool)) ?? false;
}

export function turnsOf({ dependencies, context }: Site): Promise<RoundView[]> {
  return dependencies.ledger.turns({ gate: dependencies.name, owner: context.owner, thread: context.thread });
}

export function conversationAt(site: Site, said: string[] = [], calls: Outline["calls"] = []): Conversation {
  const { key, background } = site.options;
  const mark = {
    agent: shortDigest([site.context.lineage.map(({ agent }) => agent), site.within]),
    userMessages: said.length,
    lastUserMessage: said.at(-1) ?? "none",
    key: key && shortDigest(key),
    background: background && [...background],
  };
  return { mark, seenCalls: new Map(calls.map(({ id, tool }) => [id, tool])), reservedIds: [] };
}

/** This agent's rounds in the thread. An older server cannot list them, which is said once. */
export async function roundsOf(site: Site, { mark }: Conversation): Promise<RoundView[]> {
  const rounds = await turnsOf(site).catch((error: unknown) => {
    if (!hasCode(error, "invalid_input") || !error.details.apiRevision || mark.background || mark.key) throw error;
    const risk = "Until then, a model is not told of calls that its transcript has lost, and may make them again.";
    if (!hasWarnedOfServer) process.emitWarning(`${error.message} ${risk}`, "HoldpointWarning");
    hasWarnedOfServer = true;
    return [];
  });
  return rounds.filter(({ turn }) => turn?.agent === mark.agent);
}

function outlineOf<Message>(format: TranscriptReader<Message>, messages: readonly Message[]): Outline {
  const outline: Outline = { said: [], calls: [] };
  for (const message of messages) {
    const text = format.userText(message);
    if (text !== undefined) outline.said.push(shortDigest(text));
    for (const { id, tool } of format.callsOf(message)) outline.calls.push({ id, tool, after: outline.said.at(-1) });
  }
  return outline;
}

/** Two branches of a conversation may have used one id, so a call that follows the same words is matched first. */
function match(rounds: RoundView[], { calls }: Outline): Recalled["known"] {
  const known: Recalled["known"] = new Map();
  const byId = new Map(calls.map((call) => [call.id, call]));
  const left = new Set(rounds.toReversed().flatMap((round) => round.calls.map((call) => ({ round, call }))));
  for (const exact of [true, false]) {
    for (const stored of left) {
      const { round, call } = stored;
      const id = callIdsOf(call).find((each) => {
        const given = known.has(each) ? undefined : byId.get(each);
        return given?.tool === call.tool.name && (!exact || given.after === round.turn?.lastUserMessage);
      });
      if (id !== undefined && left.delete(stored)) known.set(id, stored);
    }
  }
  return known;
}

/** It answers the very message that is being answered now, which was sent twice or is being regenerated. */
function isOfPresentTurn(turn: TurnMark, present: TurnMark): boolean {
  if (turn.key !== undefined && present.key !== undefined) return turn.key === present.key;
  return turn.userMessages === present.userMessages && turn.lastUserMessage === present.lastUserMessage;
}

/** The number of the user's message that the round answered, unless it is not one of the transcript's earlier ones. */
function placeOf({ userMessages, lastUserMessage }: TurnMark, { said }: Outline): number | undefined {
  const earlier = said.slice(0, -1);
  if (earlier[userMessages - 1] === lastUserMessage) return userMessages;
  return earlier.lastIndexOf(lastUserMessage) + 1 || undefined;
}

/** Takes a finished round's results, and withdraws one that the user has written past. Any other may yet be resumed. */
async function settle(site: Site, round: RoundView, isPast: boolean): Promise<RoundView> {
  const isRunning = round.calls.some(({ status }) => status === "running");
  const stays = round.status === "pending" && (!isPast || isRunning || isBackground(round));
  if (stays || round.delivered) return round;
  const handle = new RoundHandle(site.dependencies, round, {});
  await handle.withdraw();
  return handle.view;
}

/** The default thread is shared by many conversations, and a sub-agent starts a new one each time. */
export function isOneConversation({ context, within }: Site): boolean {
  return hasOwnThread(context) && within === undefined;
}

async function roundsToCompare(site: Site, conversation: Conversation): Promise<RoundView[]> {
  const { background, key } = conversation.mark;
  return isOneConversation(site) || background || key ? roundsOf(site, conversation) : [];
}

/** The stored calls that a transcript has, by its id for each. Nothing in the store changes. */
export function findStoredCalls<Message>(
  site: Site,
  reader: TranscriptReader<Message>,
  messages: readonly Message[],
): Promise<Recalled["known"]> {
  return site.dependencies.track(async () =>
    match(await roundsToCompare(site, conversationAt(site)), outlineOf(reader, messages)),
  );
}

/** Finds the thread's rounds for a transcript that the model is about to be sent. */
export function recall<Message>(
  site: Site,
  format: TranscriptFormat<Message>,
  messages: readonly Message[],
): Promise<Recalled> {
  return site.dependencies.track(async () => {
    const outline = outlineOf(format, messages);
    const conversation = conversationAt(site, outline.said, outline.calls);
    const { mark } = conversation;
    const rounds = await roundsToCompare(site, conversation);
    const ofThisTurn = rounds.filter(({ turn }) => mark.key !== undefined && turn?.key === mark.key);
    conversation.reservedIds = ofThisTurn.flatMap(({ calls }) => calls.flatMap(callIdsOf));
    const known = match(rounds, outline);
    const present = new Set([...known.values()].map(({ round }) => round));
    // The transcript has only "sent for approval" for these, so it is now that their results are taken.
    for (const round of [...present].filter(isBackground)) await settle(site, round, false);
    const lost: Recalled["lost"] = [];
    for (const round of isOneConversation(site) ? rounds : []) {
      if (!round.turn || present.has(round) || isOfPresentTurn(round.turn, mark)) continue;
      const place = placeOf(round.turn, outline);
      const after = place ?? Math.min(round.turn.userMessages, outline.said.length - 1);
      lost.push({ round: await settle(site, round, place !== undefined), after });
    }
    return { conversation, known, lost };
  });
}

/**
 * The messages with the lost rounds put back, each before the user's next words. Only those of `tools` are, since
 * the model can repeat no other. With `ownIds`, every call that is put back can be told by its id.
 */
export function withLostRounds<Message>(
  format: TranscriptFormat<Message>,
  messages: readonly Message[],
  { conversation, lost }: Recalled,
  { tools, ownIds }: { tools: string[]; ownIds?: boolean },
): Message[] {
  const taken = new Set(conversation.seenCalls.keys());
  const lostCall = (round: RoundView, call: CallView): LostCall => {
    const isFree = !ownIds && call.callId !== "" && !taken.has(call.callId);
    const id = isFree ? call.callId : RESTORED_ID + shortDigest(call.id).slice(0, 24);
    taken.add(id);
    return { id, tool: call.tool.name, args: maskSecrets(call.args, call.tool.secrets), answer: retold(round, call) };
  };
  const turns = lost
    .map(({ round, after }) => ({ round, after, calls: round.calls.filter(({ tool }) => tools.includes(tool.name)) }))
    .filter(({ calls }) => calls.length > 0)
    .filter(({ round }, index, all) => index >= all.length - MOST_RESTORED_ROUNDS || round.status === "pending");

  let userMessages = 0;
  return messages.flatMap((message) => {
    if (format.userText(message) === undefined) return [message];
    const here = turns.filter(({ after }) => after === userMessages);
    const opening = userMessages++ === 0 && here.length > 0 ? [format.userMessage(OPENING)] : [];
    const restored = here.flatMap(({ round, calls }) => format.turnOf(calls.map((call) => lostCall(round, call))));
    return [...opening, ...restored, message];
  });
}

export function hasSeen({ seenCalls }: Conversation, { calls }: RoundView): boolean {
  return calls.some((call) => callIdsOf(call).some((id) => seenCalls.get(id) === call.tool.name));
}
