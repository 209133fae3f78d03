import type { Approver } from "../../core/approver.js";
import { HoldpointError } from "../../core/errors.js";
import { isJsonObject } from "../../core/json.js";
import { PROVIDERS, type Reviewer, STRICTNESS } from "../../core/review.js";
import { type Check, checkOptions, is, oneOf, refuseOption } from "../../schema/options.js";
import { endpointFault } from "../../schema/urls.js";
import type { ReviewerOptions } from "./model.js";

const MODEL = "an AI SDK model, a function, or an endpoint as { provider, name, url, apiKeyEnv }";

const CHECKS: Record<keyof ReviewerOptions, Check> = {
  model: [(value) => typeof value === "function" || isJsonObject(value), MODEL],
  strictness: oneOf(STRICTNESS),
  guidance: is.text,
  timeoutMs: is.count,
  limits: is.object,
};
const LIMIT_CHECKS = { messages: is.count, messageBytes: is.count, payloadBytes: is.count, replyBytes: is.count };
const ENDPOINT_CHECKS = { provider: oneOf(PROVIDERS), name: is.name, url: is.text, apiKeyEnv: is.text };

/** Checks the model, and gives its name. */
function nameOf(model: ReviewerOptions["model"] | undefined): string {
  if (typeof model === "function") return model.name || "function";
  if (model && "doGenerate" in model) return String(model.modelId);
  if (!model?.provider || !model.name) refuseOption(["reviewer", "model"], `must be ${MODEL}`);
  checkOptions(["reviewer", "model"], model, ENDPOINT_CHECKS);
  const fault = endpointFault(model);
  if (fault) throw new HoldpointError("invalid_input", `reviewer: ${fault[1]}.`);
  return model.name;
}

/**
 * An approver that has a model approve what the user plainly asked for, and leaves all else to a person. It is asked
 * after every other automatic approver, and never denies, edits, grants or satisfies `require`.
 */
export function reviewer(options: ReviewerOptions): Approver {
  checkOptions("reviewer", options, CHECKS);
  checkOptions(["reviewer", "limits"], options.limits ?? {}, LIMIT_CHECKS);
  const own: Reviewer = {
    model: nameOf(options.model),
    review: async (request, context) => (await import("./run-review.js")).runReview(options, request, context),
  };
  const approver: Approver = async (request, { signal }) => (await own.review(request, { signal })).verdict;
  return Object.assign(approver, { reviewer: own });
}
