import type { ReviewerEndpoint } from "../../core/review.js";
import { MASK } from "../../core/secrets.js";
import { type Completion, fieldsIn, type ReviewPrompt, textOfParts, Unavailable, usageOf } from "./model.js";

interface ProviderApi {
  url: string;
  apiKeyEnv: string;
  path: string;
  headers(key: string | undefined): Record<string, string>;
  body(model: string, prompt: ReviewPrompt): object;
  read(body: Record<string, unknown>): Completion;
}

/** Beside the reply, a body may hold a model's reasoning. */
const ENVELOPE_BYTES = 1024 * 1024;

// Neither sets a temperature, and OpenAI's sets no length: reasoning models refuse the usual fields for them.
const PROVIDER_APIS: Record<ReviewerEndpoint["provider"], ProviderApi> = {
  openai: {
    url: "https://api.openai.com/v1",
    apiKeyEnv: "OPENAI_API_KEY",
    path: "/chat/completions",
    headers: (key) => ({ ...(key && { authorization: `Bearer ${key}` }) }),
    body: (model, { system, prompt }) => ({
      model,
      messages: [
        { role: "system", content: system },
        { role: "user", content: prompt },
      ],
      response_format: { type: "json_object" },
    }),
    read({ choices, usage }) {
      const { message, finish_reason } = fieldsIn(Array.isArray(choices) && choices.length === 1 && choices[0]);
      const { content, refusal, tool_calls } = fieldsIn(message);
      const ended = finish_reason === "stop" && !refusal && !fieldsIn(tool_calls).length;
      const { prompt_tokens, completion_tokens } = fieldsIn(usage);
      const text = typeof content === "string" ? content : textOfParts(content);
      return { text: ended ? text : undefined, usage: usageOf(prompt_tokens, completion_tokens) };
    },
  },
  anthropic: {
    url: "https://api.anthropic.com/v1",
    apiKeyEnv: "ANTHROPIC_API_KEY",
    path: "/messages",
    headers: (key) => ({ "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) }),
    body: (model, { system, prompt }) => ({
      model,
      max_tokens: 4096,
      system,
      messages: [{ role: "user", content: prompt }],
    }),
    read({ content, stop_reason, usage }) {
      const { input_tokens, output_tokens } = fieldsIn(usage);
      const text = stop_reason === "end_turn" ? textOfParts(content) : undefined;
      return { text, usage: usageOf(input_tokens, output_tokens) };
    },
  },
};

/** A provider's usual key goes to that provider alone, and never to another server that speaks its API. */
function keyFor({ provider, url, apiKeyEnv }: ReviewerEndpoint): string | undefined {
  const variable = apiKeyEnv ?? (url === undefined ? PROVIDER_APIS[provider].apiKeyEnv : undefined);
  if (variable === undefined) return undefined;
  const key = process.env[variable]?.trim();
  if (!key) throw new Unavailable(`The environment variable ${variable} is not set.`);
  if (!/^[!-~]+$/.test(key)) throw new Unavailable(`The environment variable ${variable} does not hold a key.`);
  return key;
}

/** Users paste a base with or without its version, and sometimes the whole address. */
function addressOf(base: string, { path }: ProviderApi): URL {
  const url = new URL(base);
  const start = url.pathname.replace(/\/+$/, "") || "/v1";
  url.pathname = start.endsWith(path) ? start : start + path;
  return url;
}

/** Undefined if it is too long, or is not JSON. */
async function readJson(response: Response, mostBytes: number): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    return undefined;
  }
}

export async function askEndpoint(
  endpoint: ReviewerEndpoint,
  prompt: ReviewPrompt,
  replyBytes: number,
): Promise<Completion & { hide(text: string): string }> {
  const api = PROVIDER_APIS[endpoint.provider];
  const key = keyFor(endpoint);
  const address = addressOf(endpoint.url ?? api.url, api);
  const response = await fetch(address, {
    method: "POST",
    headers: { "content-type": "application/json", ...api.headers(key) },
    body: JSON.stringify(api.body(endpoint.name, prompt)),
    // Following one would take the key and the conversation to an address that nobody chose.
    redirect: "manual",
    signal: prompt.signal,
  }).catch((error: unknown) => {
    const { code } = fieldsIn(fieldsIn(error).cause);
    throw new Unavailable(`${address.host} could not be reached${typeof code === "string" ? ` (${code})` : ""}.`);
  });
  if (!response.ok) {
    await response.body?.cancel();
    const redirect = response.status < 400 ? ", a redirect, which is not followed" : "";
    throw new Unavailable(`${address.host} answered with status ${response.status}${redirect}.`);
  }
  const completion = api.read(fieldsIn(await readJson(response, ENVELOPE_BYTES + replyBytes)));
  return { ...completion, hide: (text) => (key ? text.replaceAll(key, MASK) : text) };
}
