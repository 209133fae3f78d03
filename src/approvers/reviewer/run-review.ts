import type { ApprovalRequest } from "../../core/request.js";
import { deferral, REVIEW_LIMITS, type Review, type Reviewer, type ReviewLimits } from "../../core/review.js";
import { linkedController, sleep } from "../../runtime/signals.js";
import { clip } from "../../text/visible.js";
import { askEndpoint } from "./endpoint.js";
import { instructions } from "./instructions.js";
import type { ReviewerOptions } from "./model.js";
import { askFunction, askSdkModel, type Completion, fieldsIn, type ReviewPrompt, Unavailable } from "./model.js";
import { payloadFor } from "./payload.js";
import { readReply } from "./reply.js";

const DEFAULT_TIMEOUT_MS = 30_000;

function complete(
  model: ReviewerOptions["model"],
  prompt: ReviewPrompt,
  { replyBytes }: ReviewLimits,
): Promise<Completion & { hide?(text: string): string }> {
  if (typeof model === "function") return askFunction(model, prompt);
  return "doGenerate" in model ? askSdkModel(model, prompt) : askEndpoint(model, prompt, replyBytes);
}

function failure(error: unknown): Review {
  if (error instanceof Unavailable) return deferral("unavailable", error.message);
  const { name, statusCode, status = statusCode } = fieldsIn(error);
  const kind = error instanceof Error ? clip(String(name), 60) : "an error";
  return deferral("unavailable", `The model failed with ${kind}${Number.isInteger(status) ? ` (${status})` : ""}.`);
}

/** Asks the model once. Every failure becomes a deferral to a person. */
export async function runReview(
  { model, strictness = "strict", guidance, timeoutMs = DEFAULT_TIMEOUT_MS, limits: given = {} }: ReviewerOptions,
  request: ApprovalRequest,
  { signal, onStart }: Parameters<Reviewer["review"]>[1],
): Promise<Review> {
  const raised = Object.entries(given).filter(([, value]) => value !== undefined);
  const limits = { ...REVIEW_LIMITS, ...Object.fromEntries(raised) };
  const prompt = payloadFor(request, limits);
  if (typeof prompt !== "string") return prompt;
  const stopped = deferral("unavailable", "The review was stopped.");
  if (!signal.aborted) await onStart?.();
  if (signal.aborted) return stopped;

  const over = linkedController(signal);
  const answer = async (): Promise<Review> => {
    const system = instructions(strictness, guidance);
    const { text, usage, hide } = await complete(model, { system, prompt, signal: over.signal }, limits);
    const held = request.calls.map(({ id }) => id);
    const review = readReply(text, held, limits.replyBytes);
    return { ...review, ...(hide && review.verdict === "defer" && { reason: hide(review.reason) }), usage };
  };
  // A race, since a model may ignore its signal.
  const late = sleep(timeoutMs, over.signal).then(() => deferral("unavailable", `No reply within ${timeoutMs} ms.`));
  const review = await Promise.race([answer().catch(failure), late]);
  over.abort();
  return signal.aborted ? stopped : review;
}
