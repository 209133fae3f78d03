// The model's whole turn is held before the SDK sees it, so that an edit is in every step, message and stream part.
import type { LanguageModelMiddleware } from "ai";
import { idMaker } from "../shared/call-ids.js";
import { holdAndAwait, type TurnCall } from "../shared/turn.js";
import { foreignTool, type Generation, isHeld, parseInput } from "./generation.js";

type Wrapping = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
type Params = Wrapping["params"];
type Generated = Awaited<ReturnType<Wrapping["doGenerate"]>>;
type CallPart = Extract<Generated["content"][number], { type: "tool-call" }>;
type StreamPart = Awaited<ReturnType<Wrapping["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;

function idsIn({ prompt }: Params): string[] {
  return prompt.flatMap(({ content }) =>
    typeof content === "string" ? [] : content.flatMap((part) => (part.type === "tool-call" ? [part.toolCallId] : [])),
  );
}

/** The SDK answers a call with invalid arguments itself, or has it repaired, so that call is no part of the round. */
async function validCall(generation: Generation, params: Params, part: CallPart): Promise<TurnCall[]> {
  if (!isHeld(generation, part) || !params.tools?.some(({ name }) => name === part.toolName)) return [];
  try {
    const args = part.input.trim() === "" ? "{}" : part.input;
    await parseInput(generation, part.toolName, JSON.parse(args, refusePrototypes));
    return [{ id: part.toolCallId, tool: part.toolName, args }];
  } catch {
    return [];
  }
}

/** As the SDK's own parser does. */
function refusePrototypes(key: string, value: unknown): unknown {
  const risky = key === "__proto__" || (key === "constructor" && Object.hasOwn(Object(value), "prototype"));
  if (risky) throw new SyntaxError("The arguments name a prototype.");
  return value;
}

/** Holds the calls among these parts, and changes them to say what was decided. */
async function hold(
  generation: Generation,
  params: Params,
  parts: CallPart[],
  { unified: finishReason }: Generated["finishReason"],
): Promise<void> {
  // In these cases the SDK runs nothing, so nobody should be asked.
  if (params.toolChoice?.type === "none" || !["stop", "tool-calls"].includes(finishReason)) return;
  const calls = (await Promise.all(parts.map((part) => validCall(generation, params, part)))).flat();
  if (calls.length === 0) return;
  const { site } = generation;
  const tools = await Promise.all(calls.map(({ tool }) => foreignTool(generation, tool)));
  const { held, request, edits } = await holdAndAwait(
    site,
    { tools, calls, messages: params.prompt },
    params.abortSignal,
  );
  params.abortSignal?.throwIfAborted();

  for (const part of parts.filter(({ toolCallId }) => calls.some(({ id }) => id === toolCallId))) {
    const edit = edits.get(part.toolCallId);
    // An edit that the real schema refuses is undone at the claim, which the SDK would then never come to.
    const fits =
      edit && (await parseInput(generation, part.toolName, structuredClone(edit)).then(Boolean, () => false));
    if (fits) part.input = JSON.stringify(edit);
    if (fits) generation.page?.edited.add(part.toolCallId);
    generation.rounds.set(part.toolCallId, held);
    if (!request || "refused" in held) continue;
    generation.paused.add(part.toolCallId);
    part.providerMetadata = {
      ...part.providerMetadata,
      holdpoint: { round: held.round, fingerprint: request.fingerprint },
    };
  }
}

function holdingStream(generation: Generation, params: Params): TransformStream<StreamPart, StreamPart> {
  const newId = idMaker(idsIn(params), generation.site.conversation);
  /** By the provider's id, our ids for the calls whose input has begun. */
  const begun = new Map<string, string[]>();
  const kept: StreamPart[] = [];
  return new TransformStream({
    async transform(part, out) {
      if (part.type === "tool-input-start" && isHeld(generation, part)) {
        begun.set(part.id, [...(begun.get(part.id) ?? []), newId(part.id)]);
      }
      if (part.type === "tool-input-start" || part.type === "tool-input-delta" || part.type === "tool-input-end") {
        out.enqueue({ ...part, id: begun.get(part.id)?.at(-1) ?? part.id });
      } else if (part.type === "tool-call" && isHeld(generation, part)) {
        kept.push({ ...part, toolCallId: begun.get(part.toolCallId)?.shift() ?? newId(part.toolCallId) });
      } else if (part.type === "finish") {
        const calls = kept.filter((each) => each.type === "tool-call");
        await hold(generation, params, calls, part.finishReason);
        for (const each of [...kept.splice(0), part]) out.enqueue(each);
      } else if (kept.length > 0) kept.push(part);
      else out.enqueue(part);
    },
    flush(out) {
      // The turn broke off. Its calls are dropped, since they would never get results.
      for (const part of kept) if (part.type !== "tool-call") out.enqueue(part);
    },
  });
}

export function holdingMiddleware(generation: Generation): LanguageModelMiddleware {
  return {
    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      const newId = idMaker(idsIn(params), generation.site.conversation);
      const content = result.content.map((part) =>
        part.type === "tool-call" && isHeld(generation, part) ? { ...part, toolCallId: newId(part.toolCallId) } : part,
      );
      const calls = content.filter((part) => part.type === "tool-call");
      await hold(generation, params, calls, result.finishReason);
      return { ...result, content };
    },
    async wrapStream({ doStream, params }) {
      const result = await doStream();
      return { ...result, stream: result.stream.pipeThrough(holdingStream(generation, params)) };
    },
  };
}

const EMPTY_FINISH = {
  finishReason: { unified: "tool-calls", raw: undefined },
  usage: {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  },
} as const;

/** For a turn that still waits: gives an empty response without calling the model. */
export const emptyResponseMiddleware: LanguageModelMiddleware = {
  wrapGenerate: async () => ({ ...EMPTY_FINISH, content: [], warnings: [] }),
  wrapStream: async () => ({
    stream: new ReadableStream({
      start(out) {
        out.enqueue({ type: "stream-start", warnings: [] });
        out.enqueue({ type: "finish", ...EMPTY_FINISH });
        out.close();
      },
    }),
  }),
};
