import { describeError } from "../../core/errors.js";
import { isName } from "../../core/names.js";
import { clip } from "../../text/visible.js";
import type { Leg } from "./calls/caller.js";
import { GatedCall } from "./calls/gated-call.js";
import type { ProxyContext } from "./calls/proxy-context.js";
import type { CallRoute } from "./calls/run-upstream.js";
import {
  CODE,
  type Exchange,
  failure,
  META,
  type Message,
  type MethodCall,
  metaOf,
  objectAt,
  type Reply,
} from "./protocol.js";
import { STALE_STATE, Suspended } from "./suspended.js";
import type { Upstream } from "./upstream/upstream.js";

/** How long a tool may run on after its client has gone for good. */
const FINISH_MS = 5 * 60_000;

/** A lenient server might read any of these spellings as `tools/call`. */
function mayCallTool(method: string): boolean {
  return method.toUpperCase().replace(/[^A-Z]/g, "") === "TOOLSCALL";
}

/** Everything that a client sends to the server goes through here, and a tool call goes no way but by the gate. */
export class Relay {
  readonly upstream: Upstream;
  readonly #proxy: ProxyContext;
  readonly #route: CallRoute;
  readonly #calls = new Set<Promise<void>>();
  #sessionClient: unknown;

  constructor(proxy: ProxyContext, upstream: Upstream) {
    this.upstream = upstream;
    this.#proxy = proxy;
    this.#route = { upstream, continuations: new Suspended() };
    upstream.closed.addEventListener("abort", () => this.#route.continuations.abandonAll());
  }

  /** Never rejects. */
  async request(request: MethodCall, exchange: Exchange, headers?: Headers): Promise<Reply> {
    const { method, params } = request;
    if (method === "tools/call") return new Promise((answer) => this.#call({ request, exchange, headers, answer }));
    if (mayCallTool(method)) return failure(CODE.noMethod, "Method not found");
    if (method === "initialize") this.#sessionClient = objectAt(params, "clientInfo").name;
    return this.upstream
      .request({ method, ...(params && { params }) }, exchange)
      .catch((error: unknown) => failure(CODE.internal, describeError(error)));
  }

  /** A notification, or the answer to one of the server's requests. */
  send(message: Message): void {
    if (message.method === undefined || !mayCallTool(message.method)) this.upstream.send(message);
    else this.#proxy.log("dropped a tools/call that had no id, since there would be no way to answer it.");
  }

  /** Once the client has gone: resolves when no call is under way. One that waits for its input is given up. */
  async idle(): Promise<void> {
    this.#route.continuations.abandonAll();
    const overdue = setTimeout(() => this.upstream.close(), FINISH_MS);
    while (this.#calls.size > 0) await Promise.all(this.#calls);
    clearTimeout(overdue);
  }

  #call(leg: Leg): void {
    const { name, requestState } = leg.request.params ?? {};
    if (typeof name !== "string") {
      leg.answer(failure(CODE.invalidParams, "tools/call needs the name of a tool."));
    } else if (requestState !== undefined) {
      const continuation = this.#route.continuations.take(requestState, ({ tool }) => tool === name);
      if (continuation) continuation.resume(leg);
      else leg.answer(STALE_STATE);
    } else {
      const client = objectAt(metaOf(leg.request), META.client).name ?? this.#sessionClient;
      const call = new GatedCall(this.#proxy, this.#route, leg).complete(isName(client) ? clip(client, 80) : undefined);
      this.#calls.add(call);
      void call.then(() => this.#calls.delete(call));
    }
  }
}
