import type { JsonObject } from "../../../core/json.js";
import {
  CODE,
  failure,
  META,
  type Message,
  type MethodCall,
  MODERN_VERSION,
  objectAt,
  type Reply,
} from "../protocol.js";
import { Questions } from "./questions.js";
import { Subscriptions } from "./subscriptions.js";
import type { RequestOptions, Upstream } from "./upstream.js";

const REMOVED = ["initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"];
const CACHEABLE = /^(server\/discover|resources\/read|(tools|prompts|resources|resources\/templates)\/list)$/;
const MAY_ASK = ["tools/call", "prompts/get", "resources/read"];

/** A session with a legacy server, made to look like a modern server. */
export class LegacyServer {
  /** The server's answer to `initialize`. */
  readonly #initializeResult: JsonObject;
  readonly #questions: Questions;
  readonly #subscriptions: Subscriptions;

  constructor(link: Upstream, initializeResult: JsonObject) {
    this.#initializeResult = initializeResult;
    this.#questions = new Questions(link);
    this.#subscriptions = new Subscriptions(link, objectAt(initializeResult, "capabilities"));
    link.send({ method: "notifications/initialized" });
    // Each modern request names its own level, so the choosing is done here.
    if (objectAt(initializeResult, "capabilities").logging)
      link.request({ method: "logging/setLevel", params: { level: "debug" } }).catch(() => {});
  }

  async request(request: MethodCall, options: RequestOptions): Promise<Reply> {
    const { result, error } = await this.#dispatch(request, options);
    if (error) return { error: error.code === CODE.legacyNoResource ? { ...error, code: CODE.invalidParams } : error };
    const _meta = { ...objectAt(result, "_meta"), [META.server]: objectAt(this.#initializeResult, "serverInfo") };
    const uncached = CACHEABLE.test(request.method) && { ttlMs: 0, cacheScope: "private" };
    return { result: { resultType: "complete", ...uncached, ...result, _meta } };
  }

  /** Takes what the server sends outside any request. */
  receive(message: Message): void {
    if (message.method === undefined) return;
    this.#questions.receive(message);
    this.#subscriptions.receive(message);
  }

  async #dispatch(request: MethodCall, options: RequestOptions): Promise<Reply> {
    const { method } = request;
    if (REMOVED.includes(method)) return failure(CODE.noMethod, "Method not found");
    if (method === "server/discover") return { result: this.#description() };
    if (method === "subscriptions/listen") return this.#subscriptions.listen(request, options);
    return this.#questions.request(request, options, MAY_ASK.includes(method) && options.send !== undefined);
  }

  #description(): JsonObject {
    // Legacy tasks have no modern form.
    const { tasks: _, ...capabilities } = objectAt(this.#initializeResult, "capabilities");
    const { instructions } = this.#initializeResult;
    return { supportedVersions: [MODERN_VERSION], capabilities, ...(instructions !== undefined && { instructions }) };
  }
}
