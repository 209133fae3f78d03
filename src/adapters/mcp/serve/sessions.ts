import { randomUUID } from "node:crypto";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { CODE, failure } from "../protocol.js";
import type { Relay } from "../relay.js";
import { serveConnection } from "./connection.js";
import { jsonReply } from "./modern-request.js";

/** Each has a server process of its own. */
const MAX_SESSIONS = 64;
/** Most clients never end their session. */
const IDLE_MS = 30 * 60_000;
const SESSION_NOT_FOUND = -32001;

interface Session {
  transport: WebStandardStreamableHTTPServerTransport;
  /** HTTP requests whose replies are still open. */
  busy: number;
  expiry?: NodeJS.Timeout;
}

/** A legacy client's HTTP request, and when its reply has ended. */
export interface SessionRequest {
  http: Request;
  body: unknown;
  ended: Promise<unknown>;
}

/** Legacy clients. Their protocol keeps state in the connection, so each gets one of its own to the server. */
export class Sessions {
  readonly #open: () => Promise<Relay>;
  /** The least recently used first. */
  readonly #sessions = new Map<string, Session>();
  readonly #serving = new Set<Promise<unknown>>();

  constructor(open: () => Promise<Relay>) {
    this.#open = open;
  }

  async begin(incoming: SessionRequest): Promise<Response> {
    if (!this.#makeRoom())
      return jsonReply(null, failure(CODE.internal, `All ${MAX_SESSIONS} sessions are in use.`), 503);
    const id = randomUUID();
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    const session: Session = { transport, busy: 1 };
    this.#sessions.set(id, session);
    const relay = await this.#open().catch((error: unknown) => {
      this.#sessions.delete(id);
      throw error;
    });
    const serving = serveConnection(transport, relay).finally(() => {
      clearTimeout(session.expiry);
      this.#sessions.delete(id);
      this.#serving.delete(serving);
    });
    this.#serving.add(serving);
    session.busy = 0;
    const response = await this.continue(id, incoming);
    if (!transport.sessionId) await transport.close();
    return response;
  }

  async continue(id: string, { http, body, ended }: SessionRequest): Promise<Response> {
    const session = this.#sessions.get(id);
    if (!session) return jsonReply(null, failure(SESSION_NOT_FOUND, "Session not found"), 404);
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    session.busy++;
    clearTimeout(session.expiry);
    void ended.then(() => {
      if (--session.busy === 0) session.expiry = setTimeout(() => session.transport.close(), IDLE_MS).unref();
    });
    return session.transport.handleRequest(http, { parsedBody: body });
  }

  async close(): Promise<void> {
    for (const { transport } of this.#sessions.values()) await transport.close();
    await Promise.all(this.#serving);
  }

  #makeRoom(): boolean {
    if (this.#sessions.size < MAX_SESSIONS) return true;
    const [id, idle] = [...this.#sessions].find(([, { busy }]) => busy === 0) ?? [];
    void idle?.transport.close();
    return id !== undefined && this.#sessions.delete(id);
  }
}
