import { type Json, type JsonObject, listAt } from "../../../core/json.js";
import {
  CODE,
  failure,
  isModern,
  LEGACY_VERSION,
  META,
  type Message,
  type MethodCall,
  MODERN_VERSION,
  metaOf,
  objectAt,
  type Reply,
  withMeta,
} from "../protocol.js";
import { LegacyServer } from "./legacy-server.js";
import { ModernServer } from "./modern-server.js";
import type { RequestOptions, Upstream } from "./upstream.js";

const ANONYMOUS = { name: "holdpoint", version: "1" };

/** The modern revisions that a reply offers, be it a description or a refusal. */
function modernVersionsIn({ result, error }: Reply): Json[] {
  const offered = error?.code === CODE.unsupportedVersion ? listAt(error.data, "supported") : [];
  return [...listAt(result, "supportedVersions"), ...offered].filter((version) => String(version) >= MODERN_VERSION);
}

/** Translates between a client and a server that have no era in common. Any other pair is left to talk directly. */
export class EraBridge implements Upstream {
  onmessage?: (message: Message) => void;
  readonly closed: AbortSignal;
  readonly #link: Upstream;
  readonly #shared: boolean;
  #finding: Promise<Json[]> | undefined;
  #legacyServer: LegacyServer | undefined;
  #modernServer: ModernServer | undefined;
  #legacyClient = false;
  /** A client may send more before `initialize` is answered, and so before it is known where that should go. */
  #initialized: Promise<unknown> = Promise.resolve();

  constructor(link: Upstream, shared: boolean) {
    this.#link = link;
    this.#shared = shared;
    this.closed = link.closed;
    link.onmessage = (message) =>
      this.#legacyServer ? this.#legacyServer.receive(message) : this.onmessage?.(message);
  }

  get serverName(): string | undefined {
    return this.#link.serverName;
  }

  async request(request: MethodCall, options: RequestOptions = {}): Promise<Reply> {
    if (!isModern(request)) {
      if (request.method === "initialize") {
        const reply = this.#beginSession(request, options);
        this.#initialized = reply.catch(() => {});
        return reply;
      }
      await this.#initialized;
      return (this.#modernServer ?? this.#link).request(request, options);
    }
    this.#finding ??= this.#findEra(metaOf(request)).catch((error: Error) => {
      this.#finding = undefined;
      // Whatever became of the probe, the request itself was never sent.
      throw new Error(error.message);
    });
    const supported = await this.#finding;
    // A server on stdio may check only its first request's version, and that request was ours.
    const requested = metaOf(request)[META.version] ?? null;
    if (!supported.includes(requested))
      return failure(CODE.unsupportedVersion, "Unsupported protocol version", { supported, requested });
    return (this.#legacyServer ?? this.#link).request(request, options);
  }

  send(message: Message): void {
    // An answer cannot wait: the server may want it before it answers `initialize`.
    if (message.method === undefined) (this.#modernServer ?? this.#link).send(message);
    else void this.#initialized.then(() => (this.#modernServer ?? this.#link).send(message));
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  async #beginSession(initialize: MethodCall, options: RequestOptions): Promise<Reply> {
    // The client may have stopped waiting for a slow server's answer to its modern probe.
    this.#legacyClient = true;
    this.#legacyServer = undefined;
    const direct = await this.#link.request(initialize, options);
    if (direct.result || !(modernVersionsIn(direct).length > 0 || direct.error.code === CODE.noMethod)) return direct;
    this.#modernServer = new ModernServer(this.#link, (message) => this.onmessage?.(message));
    return this.#modernServer.request(initialize, options);
  }

  /** Gives the revisions that a modern client may use. */
  async #findEra(envelope: JsonObject): Promise<Json[]> {
    const probe = withMeta({ method: "server/discover" }, { [META.version]: MODERN_VERSION, [META.capabilities]: {} });
    const versions = modernVersionsIn(await this.#link.request(probe));
    if (versions.length > 0 || this.#legacyClient) return versions;
    // A shared server must not take one client's roots for everybody's.
    const declared: JsonObject = this.#shared
      ? { sampling: {}, elicitation: {} }
      : objectAt(envelope, META.capabilities);
    const capabilities = { ...declared, ...(declared.roots !== undefined && { roots: { listChanged: true } }) };
    const { result, error } = await this.#link.request({
      method: "initialize",
      params: { protocolVersion: LEGACY_VERSION, capabilities, clientInfo: envelope[META.client] ?? ANONYMOUS },
    });
    if (error) throw new Error(`The MCP server refused to begin a session: ${error.message}`);
    if (!this.#legacyClient) this.#legacyServer = new LegacyServer(this.#link, result);
    return [MODERN_VERSION];
  }
}
