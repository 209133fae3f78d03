import type { ReviewerEndpoint, ReviewerSettings, TokenUsage } from "../../core/review.js";

export interface ReviewPrompt {
  /** The instructions. */
  system: string;
  /** The payload, as JSON. */
  prompt: string;
  /** Aborted when the time is up, or the request is answered elsewhere. */
  signal: AbortSignal;
}

export interface ModelReply {
  text: string;
  usage?: TokenUsage;
}

/** Gives the model's reply. If it throws, the reviewer is unavailable. */
export type ModelFunction = (prompt: ReviewPrompt) => string | ModelReply | PromiseLike<string | ModelReply>;

/** An AI SDK language model, such as `openai("…")`. */
export interface SdkModel {
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

/** The common form of a reply from a function, an AI SDK model or an endpoint. */
export interface Completion {
  /** Absent unless the model ended its turn by itself, with nothing but text and reasoning. */
  text: string | undefined;
  usage: TokenUsage | undefined;
}

/** A failure whose message Holdpoint wrote. No other error's message is recorded, since it may quote a key. */
export class Unavailable extends Error {}

/** The fields of something that came from outside, and may be anything. */
export function fieldsIn(value: unknown): Record<string, unknown> {
  return Object(value);
}

export function usageOf(input: unknown, output: unknown): TokenUsage | undefined {
  const count = (value: unknown): number | undefined =>
    Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : undefined;
  const usage = { inputTokens: count(input), outputTokens: count(output) };
  return usage.inputTokens === undefined && usage.outputTokens === undefined ? undefined : usage;
}

/** The text of a reply in parts. Reasoning is skipped. Undefined if there is any other part, such as a tool call. */
export function textOfParts(content: unknown): string | undefined {
  if (!Array.isArray(content)) return undefined;
  const spoken = content.map(fieldsIn).filter(({ type }) => !/^(reasoning|(redacted_)?thinking)$/.test(String(type)));
  const plain = spoken.every(({ type, text }) => type === "text" && typeof text === "string");
  return plain ? spoken.map(({ text }) => text).join("") : undefined;
}

export async function askFunction(model: ModelFunction, prompt: ReviewPrompt): Promise<Completion> {
  const reply = await model(prompt);
  const { text, usage } = fieldsIn(typeof reply === "string" ? { text: reply } : reply);
  const { inputTokens, outputTokens } = fieldsIn(usage);
  return { text: typeof text === "string" ? text : undefined, usage: usageOf(inputTokens, outputTokens) };
}

/** Through the provider's interface, so that `ai` itself is not needed and nothing is retried. */
export async function askSdkModel(model: SdkModel, { system, prompt, signal }: ReviewPrompt): Promise<Completion> {
  const options = {
    prompt: [
      { role: "system", content: system },
      { role: "user", content: [{ type: "text", text: prompt }] },
    ],
    responseFormat: { type: "json" },
    abortSignal: signal,
  };
  const { content, finishReason, usage } = fieldsIn(await model.doGenerate(options as never));
  // From version 3 of the interface on, these are objects.
  const ended = (fieldsIn(finishReason).unified ?? finishReason) === "stop";
  const total = (tokens: unknown): unknown => fieldsIn(tokens).total ?? tokens;
  const { inputTokens, outputTokens } = fieldsIn(usage);
  return { text: ended ? textOfParts(content) : undefined, usage: usageOf(total(inputTokens), total(outputTokens)) };
}

export type ReviewerOptions = ReviewerSettings<SdkModel | ModelFunction | ReviewerEndpoint>;
