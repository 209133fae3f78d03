import { textOf } from "../../gate/submit.js";
import type { ToolAnswer } from "../shared/answers.js";
import { OPENING, RESTORED_ID, type TranscriptFormat } from "../shared/conversation.js";
import type { TurnCall } from "../shared/turn.js";

export interface Message {
  role: string;
  content?: unknown;
}

/** How one provider writes calls and results. */
export interface ProviderFormat {
  name: string;
  callsOf(message: Message): TurnCall[];
  /** The message with these calls in place of its own, in order. */
  withCalls(message: Message, calls: TurnCall[]): Message;
  /** An assistant's message that only makes these calls. */
  calling(calls: TurnCall[]): Message;
  /** The ids of the calls that this message answers. */
  answeredBy(message: Message): string[];
  /** The messages that follow a turn, given those that already answer some of its calls. */
  withAnswers(following: Message[], answers: { id: string; answer: ToolAnswer }[]): Message[];
}

export function formatOf(provider: ProviderFormat): TranscriptFormat<Message> {
  return {
    userText: (message) =>
      message.role === "user" && provider.answeredBy(message).length === 0 ? textOf(message.content) : undefined,
    callsOf: provider.callsOf,
    userMessage: (content) => ({ role: "user", content }),
    turnOf: (calls) => [provider.calling(calls), ...provider.withAnswers([], calls)],
  };
}

/**
 * Calls that the conversation had lost come back from the store. The caller saves them with the rest, so they are
 * taken out again each time: their results may have changed, and they must not change a turn's key.
 */
export function withoutRestored(provider: ProviderFormat, messages: readonly Message[]): Message[] {
  return messages.filter((message) => {
    const ids = [...provider.callsOf(message).map(({ id }) => id), ...provider.answeredBy(message)];
    const isRestored = ids.length > 0 && ids.every((id) => String(id).startsWith(RESTORED_ID));
    return !isRestored && !(message.role === "user" && message.content === OPENING);
  });
}
