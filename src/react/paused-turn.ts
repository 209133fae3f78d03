// The chat's side of a pause: which part a request belongs to, and how its turn is resumed.
import type { ChatRequest } from "../card/chat.js";

/** What is used of `useChat`'s result. Versions 6 and 7 of the AI SDK agree on it. */
export interface ChatHandle {
  id: string;
  status: string;
  messages: readonly { parts: readonly object[] }[];
  setMessages(messages: never): void;
  sendMessage(): Promise<unknown>;
}

interface ToolPart {
  toolCallId?: string;
  state?: string;
  approval?: { id: string };
  callProviderMetadata?: { holdpoint?: { round?: unknown } };
}

const isPaused = ({ state }: ToolPart): boolean => state === "approval-requested" || state === "approval-responded";
const roundOf = (part: ToolPart): unknown => part.callProviderMetadata?.holdpoint?.round;

/** Two branches of a chat may have used one id. A paused part names its round, and otherwise the newest is meant. */
export function requestAt<Request extends ChatRequest>(requests: Request[], part: ToolPart): Request | undefined {
  return requests.findLast(
    ({ round, calls }) => (roundOf(part) ?? round) === round && calls[0]?.toolCallIds.includes(part.toolCallId ?? ""),
  );
}

/** The request on which the chat's last message has paused, once nobody is being asked. */
export function decidedPause({ messages }: ChatHandle, requests: ChatRequest[]): ChatRequest | undefined {
  const rounds = (messages.at(-1)?.parts ?? []).filter(isPaused).map(roundOf);
  return requests.find(({ round, state }) => state === "closed" && rounds.includes(round));
}

/**
 * The SDK wants an answer on each paused part before its result arrives. The fingerprint is taken off, so that these
 * answers cannot count as the user's decision should the request have been reopened meanwhile.
 */
export function withOutcome({ messages }: ChatHandle, { round, calls }: ChatRequest): ChatHandle["messages"] {
  const answered = (part: ToolPart): ToolPart => {
    if (!isPaused(part) || roundOf(part) !== round) return part;
    const status = calls.find(({ toolCallIds }) => toolCallIds.includes(part.toolCallId ?? ""))?.status;
    const approval = { id: "", ...part.approval, approved: status !== "denied" && status !== "cancelled" };
    const callProviderMetadata = { ...part.callProviderMetadata, holdpoint: { round } };
    return { ...part, state: "approval-responded", approval, callProviderMetadata };
  };
  return messages.map((message, at) =>
    at === messages.length - 1 ? { ...message, parts: message.parts.map(answered) } : message,
  );
}
