import { setMaxListeners } from "node:events";
import type { JSONRPCMessage, StreamableHTTPClientTransport, Transport } from "@modelcontextprotocol/client";
import { OutcomeUnknown } from "../../../core/errors.js";
import type { Json } from "../../../core/json.js";
import { within } from "../../../runtime/signals.js";
import {
  isCancellation,
  isModern,
  META,
  type Message,
  type MethodCall,
  metaOf,
  objectAt,
  type Reply,
  withMeta,
} from "../protocol.js";
import { readFailedSend, statusOf } from "./failed-send.js";
import type { RequestOptions, Upstream } from "./upstream.js";

const TERMINATE_MS = 2000;

interface Pending extends RequestOptions {
  request: MethodCall;
  end(outcome: Reply | Error): void;
}

/** Nothing need tell us that a task has ended, so only the newest have their progress passed on. */
const MAX_TASKS = 10_000;

/** Requests over one of the SDK's transports, under ids and progress tokens of our own so that none collide. */
export class Link implements Upstream {
  onmessage?: (message: Message) => void;
  serverName: string | undefined;
  readonly #transport: Transport & Partial<Pick<StreamableHTTPClientTransport, "terminateSession">>;
  readonly #pending = new Map<unknown, Pending>();
  /** By our token. A task reports progress after its request has been answered. */
  readonly #taskTokens = new Map<unknown, Json>();
  readonly #closed = new AbortController();
  readonly closed: AbortSignal = this.#closed.signal;
  #lastId = 0;
  /** Over HTTP each message travels alone, and a request must not overtake `notifications/initialized`. */
  #notified: Promise<unknown> = Promise.resolve();

  constructor(transport: Transport) {
    this.#transport = transport;
    setMaxListeners(0, this.closed);
    transport.onmessage = (message) => this.#receive(message as Message);
    transport.onclose = () => this.#lose();
  }

  async request(request: MethodCall, options: RequestOptions = {}): Promise<Reply> {
    await this.#notified;
    const { signal } = options;
    const headers = isModern(request) ? options.headers : undefined;
    if (this.closed.aborted) throw new Error("The MCP server has gone.");
    if (signal?.aborted) throw new Error("The request was cancelled before it was sent.");
    const id = ++this.#lastId;
    const stream = new AbortController();
    return new Promise((resolve, reject) => {
      const end = (outcome: Reply | Error): void => {
        if (!this.#pending.delete(id)) return;
        signal?.removeEventListener("abort", cancel);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const cancel = (): void => {
        end(new OutcomeUnknown("It was cancelled while the MCP server worked on it."));
        const params = { ...(isCancellation(signal?.reason) && signal.reason), requestId: id };
        if (!(isModern(request) && this.#transport.hasPerRequestStream))
          this.send({ method: "notifications/cancelled", params });
        stream.abort();
      };
      this.#pending.set(id, { ...options, request, end });
      signal?.addEventListener("abort", cancel);
      const sent = metaOf(request).progressToken === undefined ? request : withMeta(request, { progressToken: id });
      const onRequestStreamEnd = (): void => end(new OutcomeUnknown("The MCP server's reply broke off."));
      this.#transport
        .send({ jsonrpc: "2.0", ...sent, id }, { headers, requestSignal: stream.signal, onRequestStreamEnd })
        .catch((error: unknown) => {
          end(readFailedSend(error));
          // The server has forgotten our session, and only the client can begin another.
          if (statusOf(error) === 404 && this.#transport.sessionId) void this.close();
        });
    });
  }

  send(message: Message): void {
    const sending = this.#notified
      .then(() => this.#transport.send({ jsonrpc: "2.0", ...message } as JSONRPCMessage))
      .catch(() => {});
    if (message.method === "notifications/initialized") this.#notified = sending;
  }

  async close(): Promise<void> {
    if (this.closed.aborted) return;
    this.#lose();
    const ending = this.#transport.terminateSession?.();
    if (ending) await within(ending, TERMINATE_MS).catch(() => {});
    await this.#transport.close();
  }

  #lose(): void {
    for (const { end } of this.#pending.values()) end(new OutcomeUnknown("The MCP server went away."));
    this.#closed.abort();
  }

  #receive(message: Message): void {
    if (message.method === undefined) this.#answer(message);
    else this.#route(message);
  }

  #answer({ id, result, error }: Message & Reply): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    if (error) {
      pending.end({ error });
      return;
    }
    const meta = objectAt(result, "_meta");
    const { name } = { ...objectAt(result, "serverInfo"), ...objectAt(meta, META.server) };
    if (typeof name === "string") this.serverName ??= name;
    if (pending.request.method === "initialize") this.#transport.setProtocolVersion?.(String(result.protocolVersion));
    const token = metaOf(pending.request).progressToken;
    if (result.task && token !== undefined) this.#taskTokens.set(id, token);
    if (this.#taskTokens.size > MAX_TASKS) this.#taskTokens.delete(this.#taskTokens.keys().next().value);
    const endsSubscription = meta[META.subscription] === id && pending.id !== undefined;
    const stamp = endsSubscription && { _meta: { ...meta, [META.subscription]: pending.id as Json } };
    pending.end({ result: { ...result, ...stamp } });
  }

  #route(message: Message & MethodCall): void {
    const { method, params } = message;
    const subscription = metaOf(message)[META.subscription];
    const cancelled = method === "notifications/cancelled" ? this.#pending.get(params?.requestId) : undefined;
    if (subscription !== undefined) {
      const { id, send } = this.#pending.get(subscription) ?? {};
      if (id !== undefined) send?.(withMeta(message, { [META.subscription]: id }));
    } else if (method === "notifications/progress") {
      this.#routeProgress(message);
    } else if (cancelled?.request.method === "subscriptions/listen") {
      cancelled.end(new Error("The MCP server ended the subscription."));
    } else {
      const mayBelong = message.id !== undefined || method === "notifications/message";
      ((mayBelong && this.#likeliestCause()?.send) || this.onmessage)?.(message);
    }
  }

  #routeProgress(message: MethodCall): void {
    const ours = message.params?.progressToken;
    const pending = this.#pending.get(ours);
    const progressToken = pending ? metaOf(pending.request).progressToken : this.#taskTokens.get(ours);
    if (progressToken !== undefined)
      (pending?.send ?? this.onmessage)?.({ ...message, params: { ...message.params, progressToken } });
  }

  /** A log line or a question does not say which request it came of. */
  #likeliestCause(): Pending | undefined {
    const listening = [...this.#pending.values()].filter(
      ({ request, send }) => send && (!isModern(request) || metaOf(request)[META.logLevel] !== undefined),
    );
    return listening.findLast(({ request }) => request.method === "tools/call") ?? listening.at(-1);
  }
}
