// A legacy server asks its client in the middle of a request. A modern client expects the request to end with
// the questions, and sends it again with the answers. The server sees one request throughout.
import type { JsonObject } from "../../../core/json.js";
import {
  CODE,
  failure,
  type Id,
  META,
  type Message,
  type MethodCall,
  metaOf,
  objectAt,
  type Reply,
} from "../protocol.js";
import { STALE_STATE, Suspended } from "../suspended.js";
import type { RequestOptions, Upstream } from "./upstream.js";

const LOG_LEVELS: unknown[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];
const ENVELOPE: string[] = [META.version, META.capabilities, META.client, META.logLevel];

type Question = MethodCall & { id: Id };

/** One request to the server, across all the client's legs of it. */
interface ServerRequest {
  /** The client's newest leg. */
  leg: { request: MethodCall; options: RequestOptions };
  mayAsk: boolean;
  unanswered: Map<string, Question>;
  /** Absent until it is sent. */
  reply?: Promise<Reply>;
  stop: AbortController;
  wake?: () => void;
  abandon(): void;
}

function inLegacyForm(request: MethodCall): MethodCall {
  const { _meta, inputResponses: _, ...params } = request.params ?? {};
  const meta = Object.entries(metaOf(request)).filter(([key]) => !ENVELOPE.includes(key));
  return { method: request.method, params: meta.length > 0 ? { ...params, _meta: Object.fromEntries(meta) } : params };
}

export class Questions {
  readonly #link: Upstream;
  readonly #suspended = new Suspended<ServerRequest>();
  /** Servers ask for roots when a session begins, and there is no request yet to carry the question. */
  #roots: Question | "withdrawn" | undefined;

  constructor(link: Upstream) {
    this.#link = link;
  }

  request(request: MethodCall, options: RequestOptions, mayAsk: boolean): Promise<Reply> {
    const leg = { request, options };
    const { requestState, inputResponses } = request.params ?? {};
    if (requestState === undefined) return this.#awaitReply(this.#begin(leg, mayAsk));
    const pending = this.#suspended.take(requestState, (each) => each.leg.request.method === request.method);
    if (!pending) return Promise.resolve(STALE_STATE);
    pending.leg = leg;
    for (const key of Object.keys(objectAt(inputResponses))) {
      const question = pending.unanswered.get(key);
      if (question) this.#link.send({ id: question.id, result: objectAt(inputResponses, key) });
      pending.unanswered.delete(key);
    }
    return this.#awaitReply(pending);
  }

  receive({ id, method, params }: MethodCall & { id?: Id }): void {
    if (id === undefined) {
      const waiting = typeof this.#roots === "object" ? this.#roots.id : undefined;
      if (method === "notifications/cancelled" && params?.requestId === waiting) this.#roots = "withdrawn";
    } else if (method === "roots/list") {
      this.#roots = { id, method };
    } else {
      const reply = method === "ping" ? { result: {} } : failure(CODE.noMethod, `The client cannot answer ${method}.`);
      this.#link.send({ id, ...reply });
    }
  }

  #begin(leg: ServerRequest["leg"], mayAsk: boolean): ServerRequest {
    const stop = new AbortController();
    const pending: ServerRequest = { leg, mayAsk, stop, unanswered: new Map(), abandon: () => stop.abort() };
    const roots = this.#roots;
    if (!mayAsk || !roots) return pending;
    this.#roots = undefined;
    if (roots === "withdrawn") this.#link.send({ method: "notifications/roots/list_changed" });
    else this.#onServerMessage(pending, roots);
    return pending;
  }

  async #awaitReply(pending: ServerRequest): Promise<Reply> {
    const { request, options } = pending.leg;
    const cancel = (): void => pending.stop.abort(options.signal?.reason);
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener("abort", cancel);
    try {
      if (pending.unanswered.size === 0) {
        const send = options.send && ((message: Message): void => this.#onServerMessage(pending, message));
        const asked = new Promise<undefined>((resolve) => {
          pending.wake = () => resolve(undefined);
        });
        pending.reply ??= this.#link.request(inLegacyForm(request), { signal: pending.stop.signal, send });
        const reply = await Promise.race([pending.reply, asked]);
        if (reply) return reply;
      }
    } finally {
      options.signal?.removeEventListener("abort", cancel);
    }
    const inputRequests: JsonObject = {};
    for (const [key, { method, params = {} }] of pending.unanswered) inputRequests[key] = { method, params };
    return { result: { resultType: "input_required", inputRequests, requestState: this.#suspended.keep(pending) } };
  }

  #onServerMessage(pending: ServerRequest, message: Message): void {
    if (message.method === undefined) return;
    const { id, method, params } = message;
    const { request, options } = pending.leg;
    const { progressToken, [META.logLevel]: least } = metaOf(request);
    if (id !== undefined) {
      const [capability = ""] = method.split("/");
      if (pending.mayAsk && Object.hasOwn(objectAt(metaOf(request), META.capabilities), capability)) {
        pending.unanswered.set(`question-${id}`, { id, method, params });
        pending.wake?.();
      } else this.receive(message);
    } else if (method === "notifications/progress") {
      if (progressToken !== undefined) options.send?.({ method, params: { ...params, progressToken } });
    } else if (least !== undefined && LOG_LEVELS.indexOf(params?.level) >= LOG_LEVELS.indexOf(least)) {
      options.send?.(message);
    }
  }
}
