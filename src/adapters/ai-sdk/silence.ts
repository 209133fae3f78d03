import type { LanguageModelMiddleware } from "ai";

const SILENCE = {
  finishReason: { unified: "tool-calls", raw: undefined },
  usage: {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  },
} as const;

/** Answers with nothing, and without calling the model. */
export const silentMiddleware: LanguageModelMiddleware = {
  wrapGenerate: async () => ({ ...SILENCE, content: [], warnings: [] }),
  wrapStream: async () => ({
    stream: new ReadableStream({
      start(out) {
        out.enqueue({ type: "stream-start", warnings: [] });
        out.enqueue({ type: "finish", ...SILENCE });
        out.close();
      },
    }),
  }),
};
