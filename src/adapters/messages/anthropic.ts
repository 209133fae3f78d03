import { asText, type ToolAnswer } from "../shared/answers.js";
import type { Message, ProviderFormat } from "./provider-format.js";

type Block = { type?: string; id?: string; name?: string; input?: unknown; tool_use_id?: string } | null;

const RESULT_BLOCKS = new Set(["text", "image", "document", "search_result"]);

function blocksOf({ content }: Message): Block[] {
  return Array.isArray(content) ? content : [{ type: "text", text: content } as Block];
}

const isCall = (block: Block): boolean => block?.type === "tool_use";
const isResult = (block: Block): boolean => block?.type === "tool_result";

/** A tool that returns content blocks, such as an image, keeps them. */
function contentOf({ own, message }: ToolAnswer): unknown {
  if (own?.output === undefined) return message;
  const { output, note } = own;
  const areBlocks = Array.isArray(output) && output.length > 0 && output.every((each) => RESULT_BLOCKS.has(each?.type));
  if (areBlocks) return note ? [{ type: "text", text: note }, ...output] : output;
  return note ? message : asText(output);
}

export const anthropic: ProviderFormat = {
  name: "answerAnthropic",
  callsOf: (message) =>
    (message.role === "assistant" ? blocksOf(message).filter(isCall) : []).map((block) => ({
      id: block?.id ?? "",
      tool: block?.name ?? "",
      args: block?.input,
    })),
  withCalls(message, calls) {
    const left = [...calls];
    const content = blocksOf(message).map((block) => {
      const call = isCall(block) ? left.shift() : undefined;
      return call ? { ...block, id: call.id, input: call.args } : block;
    });
    return { ...message, content };
  },
  calling: (calls) => ({
    role: "assistant",
    content: calls.map(({ id, tool, args }) => ({ type: "tool_use", id, name: tool, input: args })),
  }),
  answeredBy: (message) => blocksOf(message).flatMap((block) => (isResult(block) ? [block?.tool_use_id ?? ""] : [])),
  // All of a turn's results must be in the very next message, ahead of any text.
  withAnswers([next, ...rest], answers) {
    const results = answers.map(({ id, answer }) => ({
      type: "tool_result",
      tool_use_id: id,
      content: contentOf(answer),
      ...(!answer.ok && { is_error: true }),
    }));
    return [{ role: "user", ...next, content: [...results, ...(next ? blocksOf(next) : [])] }, ...rest];
  },
};
