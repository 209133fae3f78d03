import * as http from "node:http";
import * as https from "node:https";
import { setTimeout } from "node:timers/promises";
import { describeError, type ErrorCode, HoldpointError, hasCode } from "../core/errors.js";
import { isName } from "../core/names.js";
import { linkedController, sleep } from "../runtime/signals.js";
import { parseServerUrl, serverAddress } from "../schema/urls.js";

/** Beyond any wait that was asked for, a server that is silent this long has gone. */
const IDLE_TIMEOUT_MS = 30_000;
const MAX_BACKOFF_MS = 2000;
/** Further requests queue here, and not on the server, where they would count against the key's limit. */
const MAX_SOCKETS = 64;
/** Below the minute after which most proxies give up. */
export const MAX_POLL_MS = 50_000;

export interface RequestOptions {
  query?: Record<string, string | number | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
  /** Keep trying for this long while the server is away or says that it is busy. */
  patienceMs?: number;
  /** It is not safe to repeat, so it is sent again only after a refusal that says that nothing was done. */
  once?: boolean;
  /** It does not queue behind this client's other requests. Nor does a long poll. */
  urgent?: boolean;
  signal?: AbortSignal;
  /** It does not keep the process alive. */
  background?: boolean;
}

function textOf(response: http.IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    response.on("data", (chunk: Buffer) => chunks.push(chunk)).on("error", reject);
    response.on("end", () => resolve(Buffer.concat(chunks).toString()));
  });
}

function parseReply({ statusCode: status = 0, headers }: http.IncomingMessage, text: string, server: string): unknown {
  if (status === 204) return undefined;
  let reply: { code?: unknown; detail?: unknown; details?: Record<string, unknown> } | undefined;
  try {
    reply = JSON.parse(text);
  } catch {
    // A proxy's page, which is reported below.
  }
  if (status === 200 && reply) return reply;
  if (typeof reply?.code === "string" && typeof reply.detail === "string") {
    throw new HoldpointError(reply.code as ErrorCode, reply.detail, { details: reply.details });
  }
  const code =
    status >= 500 || status === 429 ? "store_unavailable" : status === 413 ? "limit_exceeded" : "invalid_input";
  const retryAfterMs = Number(headers["retry-after"]) * 1000;
  const details = retryAfterMs > 0 ? { retryAfterMs } : {};
  throw new HoldpointError(code, `${server} answered ${status}, and not as a Holdpoint server does.`, { details });
}

/** Requests to one server, as one caller. A redirect is never followed, since the key would go with it. */
export class Connection {
  readonly url: string;
  readonly #base: URL;
  readonly #headers: Record<string, string>;
  readonly #agents: Record<"queued" | "urgent", http.Agent>;
  readonly #closing = new AbortController();

  constructor(url: string, token?: string) {
    this.#base = parseServerUrl(url);
    this.url = serverAddress(url);
    // As pasted from a file, it ends in a line break.
    const trimmed = token?.trim();
    if (trimmed !== undefined && !/^[!-~]+$/.test(trimmed)) {
      throw new HoldpointError("invalid_input", "The key is not one. Make one with: holdpoint keys create NAME");
    }
    this.#headers = { "content-type": "application/json", ...(trimmed && { authorization: `Bearer ${trimmed}` }) };
    const { Agent } = this.#base.protocol === "https:" ? https : http;
    const options = { keepAlive: true, timeout: IDLE_TIMEOUT_MS };
    this.#agents = { queued: new Agent({ ...options, maxSockets: MAX_SOCKETS }), urgent: new Agent(options) };
  }

  async send<Reply>(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
    const { patienceMs = 0, background, once } = options;
    const body = options.body === undefined ? undefined : JSON.stringify(options.body);
    const over = linkedController(this.#closing.signal, options.signal);
    let firstFailure: number | undefined;
    try {
      for (let backoffMs = 25; ; backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS)) {
        if (this.#closing.signal.aborted) throw new HoldpointError("closed", "The gate has been closed.");
        // At random, so that the agents who lost a server together do not come back together.
        let delayMs = backoffMs * (0.5 + Math.random() / 2);
        try {
          return (await this.#sendOnce(method, path, options, over.signal, body)) as Reply;
        } catch (error) {
          if (this.#closing.signal.aborted) continue;
          firstFailure ??= performance.now();
          const remainingMs = firstFailure + patienceMs - performance.now();
          const isTransient = hasCode(error, "too_many_requests") || (!once && hasCode(error, "store_unavailable"));
          if (!isTransient || remainingMs <= 0 || over.signal.aborted) throw error;
          delayMs += Math.min(Number(error.details.retryAfterMs) || 0, remainingMs);
        }
        await (background ? setTimeout(delayMs, undefined, { ref: false }) : sleep(delayMs, over.signal));
      }
    } finally {
      over.abort();
    }
  }

  close(): void {
    this.#closing.abort();
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }

  async #sendOnce(
    method: string,
    path: string,
    { query = {}, headers, background, urgent }: RequestOptions,
    signal: AbortSignal,
    body?: string,
  ): Promise<unknown> {
    const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
    const search = given.length > 0 ? `?${new URLSearchParams(given as [string, string][])}` : "";
    const request = (this.#base.protocol === "https:" ? https : http).request(this.#base, {
      method,
      path: `${this.#base.pathname.replace(/\/+$/, "")}/v1/${path}${search}`,
      headers: { ...headers, ...this.#headers },
      agent: this.#agents[urgent || query.waitMs ? "urgent" : "queued"],
      timeout: Number(query.waitMs ?? 0) + IDLE_TIMEOUT_MS,
    });
    const abandon = (): void => void request.destroy(new Error("the request was given up"));
    signal.addEventListener("abort", abandon);
    request.on("timeout", () => request.destroy(new Error("it did not answer in time")));
    if (background) request.on("socket", (socket) => socket.unref());
    let reply: [response: http.IncomingMessage, text: string];
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        request.on("response", resolve).on("error", reject).end(body);
        if (signal.aborted) abandon();
      });
      reply = [response, await textOf(response)];
    } catch (cause) {
      throw new HoldpointError("store_unavailable", `Cannot reach ${this.url}: ${describeError(cause)}.`, { cause });
    } finally {
      signal.removeEventListener("abort", abandon);
    }
    return parseReply(...reply, this.url);
  }
}

/** The path of something, by its id. */
export function pathOf(collection: string, id: unknown, action?: string): string {
  if (!isName(id) || /^\.+$/.test(id)) throw new HoldpointError("not_found", "There is nothing with that id.");
  return `${collection}/${encodeURIComponent(id)}${action ? `/${action}` : ""}`;
}
