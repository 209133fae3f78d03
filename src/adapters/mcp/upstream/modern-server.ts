import { OutcomeUnknown } from "../../../core/errors.js";
import type { Json, JsonObject } from "../../../core/json.js";
import { linkedController, sleep } from "../../../runtime/signals.js";
import {
  LEGACY_VERSION,
  META,
  type Message,
  type MethodCall,
  MODERN_VERSION,
  needsInput,
  objectAt,
  type Reply,
  withMeta,
} from "../protocol.js";
import type { RequestOptions, Upstream } from "./upstream.js";

/** Their tools and content mean what the modern ones do. */
const LEGACY_VERSIONS: unknown[] = [LEGACY_VERSION, "2025-06-18", "2025-03-26", "2024-11-05"];
const MAX_LEGS = 100;
/** A server that asks for nothing, and only to be called again, is not ready yet. */
const NOT_READY_MS = 250;
const LISTEN_AGAIN_MS = 5000;

/** A server that has only the modern protocol, made to look like a legacy session. */
export class ModernServer {
  readonly #link: Upstream;
  readonly #toClient: (message: Message) => void;
  readonly #envelope: JsonObject = { [META.version]: MODERN_VERSION };
  readonly #uris = new Set<Json>();
  readonly #asked = new Map<unknown, (reply: Reply) => void>();
  #lastId = 0;
  #listening: AbortController | undefined;

  constructor(link: Upstream, toClient: (message: Message) => void) {
    this.#link = link;
    this.#toClient = toClient;
  }

  async request(request: MethodCall, options: RequestOptions): Promise<Reply> {
    const { method, params = {} } = request;
    if (method === "initialize") return this.#initialize(params);
    if (method === "logging/setLevel") this.#envelope[META.logLevel] = params.level ?? "info";
    else if (method === "resources/subscribe" || method === "resources/unsubscribe") {
      this.#uris[method === "resources/subscribe" ? "add" : "delete"](params.uri ?? "");
      await this.#listen();
    } else if (method !== "ping") return this.#requestWithInput(request, options);
    return { result: {} };
  }

  /** Takes what the client sends that is not a request. */
  send(message: Message): void {
    if (message.method === undefined) this.#asked.get(message.id)?.(message);
    else if (message.method === "notifications/initialized") void this.#listen();
  }

  async #initialize({ protocolVersion, capabilities = {}, clientInfo }: JsonObject): Promise<Reply> {
    Object.assign(this.#envelope, { [META.capabilities]: capabilities, [META.client]: clientInfo });
    const { result, error } = await this.#link.request(withMeta({ method: "server/discover" }, this.#envelope));
    if (error) return { error };
    return {
      result: {
        protocolVersion: LEGACY_VERSIONS.includes(protocolVersion) ? String(protocolVersion) : LEGACY_VERSION,
        capabilities: objectAt(result, "capabilities"),
        serverInfo: { name: "server", version: "0", ...objectAt(result, "_meta", META.server) },
        ...(result.instructions !== undefined && { instructions: result.instructions }),
      },
    };
  }

  /** Puts each of the server's questions to the client as a request, and goes back with the answers. */
  async #requestWithInput(request: MethodCall, options: RequestOptions): Promise<Reply> {
    let more: JsonObject = {};
    for (let leg = 0; leg < MAX_LEGS; leg++) {
      const next = withMeta({ ...request, params: { ...request.params, ...more } }, this.#envelope);
      const { result, error } = await this.#link.request(next, options).catch((fault: Error) => {
        throw leg === 0 ? fault : new OutcomeUnknown(fault.message);
      });
      if (error) return { error };
      const { resultType: _, ...plain } = result;
      if (!needsInput({ result })) return { result: plain };
      const inputResponses: JsonObject = {};
      const questions = objectAt(result, "inputRequests");
      for (const key of Object.keys(questions)) {
        const answer = await this.#ask(objectAt(questions, key), options);
        if (answer.error) return { error: answer.error };
        inputResponses[key] = answer.result;
      }
      if (Object.keys(questions).length === 0) await sleep(NOT_READY_MS, options.signal);
      more = { inputResponses, ...(result.requestState !== undefined && { requestState: result.requestState }) };
    }
    throw new OutcomeUnknown(`The MCP server asked for input more than ${MAX_LEGS} times.`);
  }

  #ask(question: JsonObject, { signal, send = this.#toClient }: RequestOptions): Promise<Reply> {
    const id = `question-${++this.#lastId}`;
    const params = objectAt(question, "params");
    const over = linkedController(signal, this.#link.closed);
    return new Promise<Reply>((resolve, reject) => {
      const giveUp = (): void => reject(new OutcomeUnknown("It asked the client for input part way, and got none."));
      if (over.signal.aborted) return giveUp();
      over.signal.addEventListener("abort", giveUp);
      this.#asked.set(id, resolve);
      send({
        id,
        method: String(question.method),
        params: { ...(params.mode === "url" && { elicitationId: id }), ...params },
      });
    }).finally(() => {
      this.#asked.delete(id);
      over.abort();
    });
  }

  /** Keeps one subscription open for all that a legacy client expects to hear. Resolves once it is answered. */
  #listen(): Promise<void> {
    this.#listening?.abort();
    this.#listening = linkedController(this.#link.closed);
    const { signal } = this.#listening;
    const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    const params = { notifications: { ...lists, resourceSubscriptions: [...this.#uris] } };
    const { [META.logLevel]: _, ...envelope } = this.#envelope;
    return new Promise((answered) => {
      const send = (message: Message): void =>
        message.method === "notifications/subscriptions/acknowledged" ? answered() : this.#toClient(message);
      const keepOpen = async (): Promise<void> => {
        const request = withMeta({ method: "subscriptions/listen", params }, envelope);
        const reply = await this.#link.request(request, { id: 0, signal, send }).catch(() => undefined);
        answered();
        if (reply?.error) return;
        await sleep(LISTEN_AGAIN_MS, signal);
        if (!signal.aborted) void keepOpen();
      };
      void keepOpen();
    });
  }
}
