// What the model is sent is corrected from the store at each step, and nothing of that is saved in the transcript.
import type { LanguageModelMiddleware, ModelMessage } from "ai";
import { textOf } from "../../gate/submit.js";
import { storedAnswer, type ToolAnswer } from "../shared/answers.js";
import {
  isBackground,
  type Reconciled,
  reconcile,
  type TranscriptFormat,
  type TranscriptReader,
  withLostRounds,
} from "../shared/conversation.js";
import type { Generation } from "./generation.js";

type Params = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"];
type Message = Params["prompt"][number];

export function textOutput({ ok, status, message }: ToolAnswer): { type: "text" | "error-text"; value: string } {
  return { type: ok || status === "pending" ? "text" : "error-text", value: message };
}

/** Reads the app's messages and the model's prompt alike. */
export const READER: TranscriptReader<Message | ModelMessage> = {
  userText: ({ role, content }) => (role === "user" ? textOf(content) : undefined),
  callsOf: ({ role, content }) =>
    role === "assistant" && typeof content !== "string"
      ? content.flatMap((part) => (part.type === "tool-call" ? [{ id: part.toolCallId, tool: part.toolName }] : []))
      : [],
};

const FORMAT: TranscriptFormat<Message> = {
  ...READER,
  userMessage: (text) => ({ role: "user", content: [{ type: "text", text }] }),
  turnOf: (calls) => [
    {
      role: "assistant",
      content: calls.map(({ id, tool, args }) => ({ type: "tool-call", toolCallId: id, toolName: tool, input: args })),
    },
    {
      role: "tool",
      content: calls.map(({ id, tool, answer }) => ({
        type: "tool-result",
        toolCallId: id,
        toolName: tool,
        output: textOutput(answer),
      })),
    },
  ],
};

const FAILURES: readonly string[] = ["error-text", "error-json", "execution-denied"];

type ResultPart = Extract<Extract<Message, { role: "tool" }>["content"][number], { type: "tool-result" }>;

/**
 * What the model is told in place of the transcript's result. A transcript has only "sent for approval" for a
 * background call. A browser's has only a word for a refusal, and may have an error for a call that succeeded later.
 */
function fullAnswer({ page, answers }: Generation, { known }: Reconciled, result: ResultPart): ToolAnswer | undefined {
  const { toolCallId: id, output } = result;
  const stored = known.get(id);
  if (stored && isBackground(stored.round)) return storedAnswer(stored.round, stored.call);
  if (!page) return undefined;
  const given = answers.get(id);
  if (given) return given.own ? undefined : given;
  if (!stored?.call.ending) return undefined;
  const isOwnResult = stored.call.status === "succeeded" && !FAILURES.includes(output.type);
  return isOwnResult ? undefined : storedAnswer(stored.round, stored.call);
}

export function correctingMiddleware(generation: Generation): LanguageModelMiddleware {
  return {
    async transformParams({ params }) {
      const reconciled = await reconcile(generation.site, FORMAT, params.prompt);
      generation.site.conversation = reconciled.conversation;
      const answered = params.prompt.map((message): Message => {
        if (message.role !== "tool") return message;
        const content = message.content.map((part) => {
          const answer = part.type === "tool-result" && fullAnswer(generation, reconciled, part);
          return answer ? { ...part, output: textOutput(answer) } : part;
        });
        return { ...message, content };
      });
      const tools = (params.tools ?? []).map(({ name }) => name);
      return { ...params, prompt: withLostRounds(FORMAT, answered, reconciled, { tools }) };
    },
  };
}
