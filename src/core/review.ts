import type { ApprovalRequest } from "./request.js";

/** Strictest first. */
export const STRICTNESS = ["strict", "balanced", "lenient"] as const;
export type Strictness = (typeof STRICTNESS)[number];

export const PROVIDERS = ["openai", "anthropic"] as const;

/** A model behind OpenAI's Chat Completions API, which many servers speak, or Anthropic's Messages API. */
export interface ReviewerEndpoint {
  provider: (typeof PROVIDERS)[number];
  /** The model's name there. */
  name: string;
  /** The API's base, such as `http://localhost:11434/v1`. Default: the provider's own. */
  url?: string;
  /**
   * The environment variable that holds the key. Without a `url` it defaults to `OPENAI_API_KEY` or
   * `ANTHROPIC_API_KEY`. With one, no key is sent unless you name it.
   */
  apiKeyEnv?: string;
}

export const REVIEW_LIMITS = { messages: 6, messageBytes: 8192, payloadBytes: 32_768, replyBytes: 8192 };
export type ReviewLimits = typeof REVIEW_LIMITS;

export interface ReviewerSettings<Model = ReviewerEndpoint> {
  model: Model;
  /**
   * `strict` (the default): the user asked for this very action. `balanced`: or it is a necessary step, inside the
   * folder and easy to undo. `lenient`: or any reasonable step that does not destroy, spend, publish, send or change a
   * shared system.
   */
  strictness?: Strictness;
  /** Further reasons to ask a person. The model is told to ignore any part that would loosen its standard. */
  guidance?: string;
  /** Default: 30 s. */
  timeoutMs?: number;
  /**
   * Default: the last 6 `messages` within `messageBytes` of 8 KiB, `payloadBytes` of 32 KiB and `replyBytes` of 8 KiB.
   */
  limits?: Partial<ReviewLimits>;
}

export const DEFERRAL_CAUSES = ["asked", "unavailable", "invalid_response", "data_unavailable"] as const;
/**
 * Why the reviewer left a request to a person. `asked`: the model chose to. `unavailable`: an error, a time-out or a
 * missing key. `invalid_response`: any reply but the expected JSON. `data_unavailable`: the model was not called,
 * because there is no recent user message, a tool is not described, the payload is too large (nothing is cut to fit),
 * or a call is secret, unreadable or held by a built-in guard.
 */
export type DeferralCause = (typeof DEFERRAL_CAUSES)[number];

export interface TokenUsage {
  inputTokens?: number;
  outputTokens?: number;
}

export type Deferral = { verdict: "defer"; cause: DeferralCause; reason: string };

/** `reason` is the model's own text where the cause is `asked`, and ours otherwise. */
export type Review = ({ verdict: "approve" } | Deferral) & { usage?: TokenUsage };

export interface Reviewer {
  /** Names the model in events. */
  model: string;
  /** Calls `onStart` just before the model, if it gets that far. Rejects only if `onStart` does. */
  review(request: ApprovalRequest, context: { signal: AbortSignal; onStart?(): Promise<unknown> }): Promise<Review>;
}

export function deferral(cause: DeferralCause, reason: string): Deferral {
  return { verdict: "defer", cause, reason };
}
