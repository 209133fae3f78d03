// What a caller gives to keep with a round, and no step reads: the chat for its card, and a framework's checkpoint.
import type { ChatMessage } from "../../core/request.js";
import { contentHash, loadContents } from "../../store/contents.js";
import type { ContentRow } from "../../store/rows.js";
import type { Session } from "../../store/store.js";
import type { RoundState } from "../machine/state.js";

const CHECKPOINT = "checkpoint";
/** Each round lists all its messages, so their hashes are short. They need differ only within one thread. */
const MESSAGE_HASH_LENGTH = 12;

/** Format 1 had no hashes, so a list from it holds the messages themselves. */
type MessageList = (string | ChatMessage)[];

export function checkpointContent(round: string, data: string): ContentRow {
  return { scope: round, hash: CHECKPOINT, data };
}

export async function loadCheckpoint(session: Session, { id, hasCheckpoint }: RoundState): Promise<string | undefined> {
  return hasCheckpoint ? (await loadContents(session, [id], [CHECKPOINT])).get(CHECKPOINT) : undefined;
}

/** The list of a round's messages, and then each of them. A thread stores a message once, however many rounds have it. */
export function messageContents(threadId: string, messages: ChatMessage[]): ContentRow[] {
  if (messages.length === 0) return [];
  const rows = messages.map(({ role, content }) => {
    const data = JSON.stringify({ role, content });
    return { scope: threadId, hash: contentHash(data).slice(0, MESSAGE_HASH_LENGTH), data };
  });
  const list = JSON.stringify(rows.map(({ hash }) => hash));
  return [{ scope: threadId, hash: contentHash(list), data: list }, ...rows];
}

async function loadList(session: Session, threadId: string, hash: string): Promise<MessageList> {
  return JSON.parse((await loadContents(session, [threadId], [hash])).get(hash) ?? "[]");
}

function hashesOf(list: MessageList): string[] {
  return list.filter((item) => typeof item === "string");
}

export async function messageHashes(session: Session, threadId: string, list: string): Promise<string[]> {
  return hashesOf(await loadList(session, threadId, list));
}

export async function loadMessages(session: Session, { threadId, messages }: RoundState): Promise<ChatMessage[]> {
  if (messages === undefined) return [];
  const list = await loadList(session, threadId, messages);
  const found = await loadContents(session, [threadId], hashesOf(list));
  // One is missing only if the thread is being deleted.
  return list.flatMap((item) => (typeof item === "string" ? JSON.parse(found.get(item) ?? "[]") : item));
}
