import * as mocks from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** A model that makes the calls that `next(prompt)` gives, and says "Done." when it gives none. */
export function scriptedModel(next) {
  const generate = ({ prompt }) => {
    const content = next(prompt).map(({ id, tool, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: tool,
      input: typeof args === "string" ? args : JSON.stringify(args),
    }));
    const finishReason = { unified: content.length > 0 ? "tool-calls" : "stop" };
    return {
      content: content.length > 0 ? content : [{ type: "text", text: "Done." }],
      finishReason,
      usage,
      warnings: [],
    };
  };
  const inPieces = (part) =>
    part.type === "text"
      ? [
          { type: "text-start", id: "t" },
          { type: "text-delta", id: "t", delta: part.text },
          { type: "text-end", id: "t" },
        ]
      : [
          { type: "tool-input-start", id: part.toolCallId, toolName: part.toolName },
          { type: "tool-input-delta", id: part.toolCallId, delta: part.input },
          { type: "tool-input-end", id: part.toolCallId },
          part,
        ];
  return new (mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3)({
    doGenerate: async (options) => generate(options),
    async doStream(options) {
      const { content, finishReason } = generate(options);
      const parts = [
        { type: "stream-start", warnings: [] },
        ...content.flatMap(inPieces),
        { type: "finish", finishReason, usage },
      ];
      return { stream: ReadableStream.from(parts) };
    },
  });
}
