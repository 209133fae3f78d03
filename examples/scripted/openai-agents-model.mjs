import { setTracingDisabled, Usage } from "@openai/agents";

setTracingDisabled(true);

const done = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "Done." }],
};

/** A model that makes the calls that `next(input)` gives, and says "Done." when it gives none. */
export function scriptedModel(next) {
  const outputFor = ({ input }) => {
    const calls = next(typeof input === "string" ? [{ role: "user", content: input }] : input).map(
      ({ id, tool, args }) => ({
        type: "function_call",
        callId: id,
        name: tool,
        arguments: typeof args === "string" ? args : JSON.stringify(args),
      }),
    );
    return calls.length > 0 ? calls : [done];
  };
  return {
    getResponse: async (request) => ({ output: outputFor(request), usage: new Usage() }),
    async *getStreamedResponse(request) {
      const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
      yield { type: "response_done", response: { id: "response", output: outputFor(request), usage } };
    },
  };
}
