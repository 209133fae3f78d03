import { isPrivateChannel } from "./private-channel.js";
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
  /** The environment variable that holds the key. Only the provider's own address has a default. */
  apiKeyEnv?: string;
}

export const REVIEW_LIMITS = { messages: 6, messageBytes: 8192, payloadBytes: 32_768, replyBytes: 8192 };
export type ReviewLimits = typeof REVIEW_LIMITS;

export interface ReviewerSettings<Model = ReviewerEndpoint> {
  model: Model;
  /** Default: `strict`. */
  strictness?: Strictness;
  /** Further reasons to ask a person. */
  guidance?: string;
  /** Default: 30 s. */
  timeoutMs?: number;
  limits?: Partial<ReviewLimits>;
}

export const DEFERRAL_CAUSES = ["asked", "unavailable", "invalid_response", "data_unavailable"] as const;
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

/** What is wrong with an endpoint, and in which field. Never quotes a value, which may be a key in the wrong place. */
export function endpointFault({ url, apiKeyEnv }: ReviewerEndpoint): ["url" | "apiKeyEnv", string] | undefined {
  if (apiKeyEnv !== undefined && !/^[A-Z_][A-Z\d_]{0,63}$/.test(apiKeyEnv))
    return ["apiKeyEnv", "apiKeyEnv must be the name of an environment variable, in capitals, and never the key"];
  if (url === undefined) return undefined;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return ["url", "url must begin with https:// or http://"];
  const { username, password, search, hash } = new URL(url);
  if (username || password || search || hash)
    return ["url", "url must hold no user, password or query. Name the key's variable in apiKeyEnv"];
  if (apiKeyEnv !== undefined && !isPrivateChannel(new URL(url)))
    return ["url", "a key is sent only over https, or to this machine"];
  return undefined;
}
