import { asText, type ToolAnswer } from "../shared/answers.js";
import type { Message, ProviderFormat } from "./provider-format.js";

interface ToolCall {
  id?: string;
  function?: { name?: string; arguments?: string };
  custom?: { name?: string; input?: string };
}

function toolCallsOf(message: Message & { tool_calls?: unknown }): ToolCall[] {
  return message.role === "assistant" && Array.isArray(message.tool_calls) ? message.tool_calls : [];
}

function contentOf({ own, message }: ToolAnswer): string {
  return own && !own.note && own.output !== undefined ? asText(own.output) : message;
}

export const openai: ProviderFormat = {
  name: "answerOpenAI",
  callsOf: (message) =>
    toolCallsOf(message).map(({ id = "", function: called, custom }) => ({
      id,
      tool: called?.name ?? custom?.name ?? "",
      // Some providers send no text at all for a tool without arguments. A custom tool's input is free text.
      args: custom ? { input: custom.input } : called?.arguments === "" ? "{}" : called?.arguments,
    })),
  withCalls: (message, calls) => ({
    ...message,
    tool_calls: toolCallsOf(message).map((given, index) => {
      const { id, args } = calls[index] ?? {};
      if (given.custom) return { ...given, id, custom: { ...given.custom, input: Object(args).input } };
      return { ...given, id, function: { ...given.function, arguments: asText(args) } };
    }),
  }),
  calling: (calls) => ({
    role: "assistant",
    content: null,
    tool_calls: calls.map(({ id, tool, args }) => ({
      id,
      type: "function",
      function: { name: tool, arguments: asText(args) },
    })),
  }),
  answeredBy: (message) => (message.role === "tool" ? [Object(message).tool_call_id] : []),
  withAnswers: (following, answers) => [
    ...following,
    ...answers.map(({ id, answer }) => ({ role: "tool", tool_call_id: id, content: contentOf(answer) })),
  ],
};
