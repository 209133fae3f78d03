// Calls that the conversation had lost come back from the store. The caller saves them with the rest, so they are
// taken out again each time: how they stand may have changed, and they must not change what a turn is recognised by.
import { textOf } from "../../gate/submit.js";
import { OPENING, RESTORED_ID, type TranscriptFormat } from "../shared/conversation.js";
import type { Dialect, Message } from "./dialect.js";

export function formatOf(dialect: Dialect): TranscriptFormat<Message> {
  return {
    userText: (message) =>
      message.role === "user" && dialect.answeredBy(message).length === 0 ? textOf(message.content) : undefined,
    callsOf: dialect.callsOf,
    userMessage: (content) => ({ role: "user", content }),
    turnOf: (calls) => [dialect.calling(calls), ...dialect.withAnswers([], calls)],
  };
}

export function withoutRestored(dialect: Dialect, messages: readonly Message[]): Message[] {
  return messages.filter((message) => {
    const ids = [...dialect.callsOf(message).map(({ id }) => id), ...dialect.answeredBy(message)];
    const isRestored = ids.length > 0 && ids.every((id) => String(id).startsWith(RESTORED_ID));
    return !isRestored && !(message.role === "user" && message.content === OPENING);
  });
}
