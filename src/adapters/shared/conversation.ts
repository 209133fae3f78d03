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
import { storedAnswer, type ToolAnswer } from "./answers.js";
import type { CallSite, Conversation } from "./call-site.js";

export interface LostCall {
  id: string;
  tool: string;
  args: JsonObject;
  answer: ToolAnswer;
}

/** How to read one framework's conversation. */
export interface TranscriptReader<Message> {
  /** Undefined unless the user wrote it. */
  userText(message: Message): string | undefined;
  callsOf(message: Message): { id: string; tool: string }[];
}

/** How to read one framework's conversation, and add to it. */
export interface TranscriptFormat<Message> extends TranscriptReader<Message> {
  userMessage(text: string): Message;
  /** A turn with these calls, and their results. */
  turnOf(calls: LostCall[]): Message[];
}

export interface Reconciled {
  conversation: Conversation;
  /** By the transcript's id, the stored calls that it has. */
  known: Map<string, { round: RoundView; call: CallView }>;
  /** The rounds that it lacks, each with the number of the user's messages that belong before it. */
  lost: { round: RoundView; after: number }[];
}

/** The parts of a transcript by which its rounds are found. */
interface Outline {
  /** Digests of the user's messages. */
  userDigests: string[];
  calls: { id: string; tool: string; after: string | undefined }[];
}

/** Some providers refuse a conversation that the user does not open. */
export const OPENING = "(Earlier messages are not shown.)";
/** Starts the id of a call that is put back under an id of ours. */
export const RESTORED_ID = "holdpoint_";
/** An app may trim its history on purpose, and must not get it all back. */
export const MAX_RESTORED_ROUNDS = 10;

let hasWarnedOfServer = false;

/** Hashed as JSON text, since a lone surrogate has no canonical form. */
const shortDigest = (value: unknown): string => digest(JSON.stringify(value)).slice(0, 32);

/** The round's approval outlives its turn: the model was told that it is pending, and the conversation went on. */
export function isBackground({ turn, request }: RoundView): boolean {
  return request?.calls.every(({ tool }) => turn?.background?.includes(tool)) ?? false;
}

export function turnsOf({ dependencies, context }: CallSite): Promise<RoundView[]> {
  return dependencies.ledger.turns({ gate: dependencies.name, owner: context.owner, thread: context.thread });
}

export function conversationAt(site: CallSite, userDigests: string[] = [], calls: Outline["calls"] = []): Conversation {
  const { key, background } = site.options;
  const mark = {
    agent: shortDigest([site.context.lineage.map(({ agent }) => agent), site.parentCall]),
    userMessages: userDigests.length,
    lastUserMessage: userDigests.at(-1) ?? "none",
    key: key && shortDigest(key),
    background: background && [...background],
  };
  return { mark, seenCalls: new Map(calls.map(({ id, tool }) => [id, tool])), reservedIds: [] };
}

/** This agent's rounds in the thread. An older server cannot list them, which raises one warning. */
export async function roundsOf(site: CallSite, { mark }: Conversation): Promise<RoundView[]> {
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
  const outline: Outline = { userDigests: [], calls: [] };
  for (const message of messages) {
    const text = format.userText(message);
    if (text !== undefined) outline.userDigests.push(shortDigest(text));
    for (const { id, tool } of format.callsOf(message))
      outline.calls.push({ id, tool, after: outline.userDigests.at(-1) });
  }
  return outline;
}

/** Two branches of a conversation may have used one id, so a call that follows the same words is matched first. */
function matchCalls(rounds: RoundView[], { calls }: Outline): Reconciled["known"] {
  const known: Reconciled["known"] = new Map();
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

/** The round answers the very message that is being answered now, which was sent twice or is being regenerated. */
function isOfPresentTurn(turn: TurnMark, present: TurnMark): boolean {
  if (turn.key !== undefined && present.key !== undefined) return turn.key === present.key;
  return turn.userMessages === present.userMessages && turn.lastUserMessage === present.lastUserMessage;
}

/** The number of the user's message that the round answered, unless it is not one of the transcript's earlier ones. */
function placeOf({ userMessages, lastUserMessage }: TurnMark, { userDigests }: Outline): number | undefined {
  const earlier = userDigests.slice(0, -1);
  if (earlier[userMessages - 1] === lastUserMessage) return userMessages;
  return earlier.lastIndexOf(lastUserMessage) + 1 || undefined;
}

/** Takes a finished round's results, and withdraws one that the user has written past. Any other may yet be resumed. */
async function closeUnlessResumable(site: CallSite, round: RoundView, isPast: boolean): Promise<RoundView> {
  const isRunning = round.calls.some(({ status }) => status === "running");
  const stays = round.status === "pending" && (!isPast || isRunning || isBackground(round));
  if (stays || round.delivered) return round;
  const handle = new RoundHandle(site.dependencies, round, {});
  await handle.withdraw();
  return handle.view;
}

/** The default thread is shared by many conversations, and a sub-agent starts a new one each time. */
export function isOneConversation({ context, parentCall }: CallSite): boolean {
  return hasOwnThread(context) && parentCall === undefined;
}

async function roundsToCompare(site: CallSite, conversation: Conversation): Promise<RoundView[]> {
  const { background, key } = conversation.mark;
  return isOneConversation(site) || background || key ? roundsOf(site, conversation) : [];
}

/** The stored calls that a transcript has, by its id for each. Nothing in the store changes. */
export function findStoredCalls<Message>(
  site: CallSite,
  reader: TranscriptReader<Message>,
  messages: readonly Message[],
): Promise<Reconciled["known"]> {
  return site.dependencies.track(async () =>
    matchCalls(await roundsToCompare(site, conversationAt(site)), outlineOf(reader, messages)),
  );
}

/** Finds the thread's rounds for a transcript that the model is about to be sent. */
export function reconcile<Message>(
  site: CallSite,
  format: TranscriptFormat<Message>,
  messages: readonly Message[],
): Promise<Reconciled> {
  return site.dependencies.track(async () => {
    const outline = outlineOf(format, messages);
    const conversation = conversationAt(site, outline.userDigests, outline.calls);
    const { mark } = conversation;
    const rounds = await roundsToCompare(site, conversation);
    const ofThisTurn = rounds.filter(({ turn }) => mark.key !== undefined && turn?.key === mark.key);
    conversation.reservedIds = ofThisTurn.flatMap(({ calls }) => calls.flatMap(callIdsOf));
    const known = matchCalls(rounds, outline);
    const present = new Set([...known.values()].map(({ round }) => round));
    // The transcript has only "sent for approval" for these, so it is now that their results are taken.
    for (const round of [...present].filter(isBackground)) await closeUnlessResumable(site, round, false);
    const lost: Reconciled["lost"] = [];
    for (const round of isOneConversation(site) ? rounds : []) {
      if (!round.turn || present.has(round) || isOfPresentTurn(round.turn, mark)) continue;
      const place = placeOf(round.turn, outline);
      const after = place ?? Math.min(round.turn.userMessages, outline.userDigests.length - 1);
      lost.push({ round: await closeUnlessResumable(site, round, place !== undefined), after });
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
  { conversation, lost }: Reconciled,
  { tools, ownIds }: { tools: string[]; ownIds?: boolean },
): Message[] {
  const taken = new Set(conversation.seenCalls.keys());
  const lostCall = (round: RoundView, call: CallView): LostCall => {
    const isFree = !ownIds && call.callId !== "" && !taken.has(call.callId);
    const id = isFree ? call.callId : RESTORED_ID + shortDigest(call.id).slice(0, 24);
    taken.add(id);
    return {
      id,
      tool: call.tool.name,
      args: maskSecrets(call.args, call.tool.secrets),
      answer: storedAnswer(round, call),
    };
  };
  const turns = lost
    .map(({ round, after }) => ({ round, after, calls: round.calls.filter(({ tool }) => tools.includes(tool.name)) }))
    .filter(({ calls }) => calls.length > 0)
    .filter(({ round }, index, all) => index >= all.length - MAX_RESTORED_ROUNDS || round.status === "pending");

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
