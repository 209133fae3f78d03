import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { UnderlyingSource } from "node:stream/web";
import { linkedController } from "../runtime/signals.js";
import type { Site } from "./site.js";

/** Text is the JSON of a success. */
export type Reply = string | Response;

const GUARDS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

/** The responses that must not be read whole before they are sent. */
const streamed = new WeakSet<Response>();

/** A reply whose next piece is made only once the reader has taken the one before. */
export class StreamedReply {
  readonly #type: string;
  readonly #pieces: (ended: AbortSignal) => AsyncGenerator<string, void>;

  /** If `pieces` throws, the connection is cut, so that the reader cannot take a part for the whole. */
  constructor(type: string, pieces: (ended: AbortSignal) => AsyncGenerator<string, void>) {
    this.#type = type;
    this.#pieces = pieces;
  }

  /** Calls `onEnd` once it has been sent, or has failed, or its reader has gone. */
  response({ method }: Request, gone: AbortSignal, onEnd: () => void): Response {
    const ended = linkedController(gone);
    // Hono drops the body of a HEAD, without cancelling it.
    if (method === "HEAD") ended.abort();
    if (ended.signal.aborted) onEnd();
    else ended.signal.addEventListener("abort", onEnd);
    const pieces = this.#pieces(ended.signal);
    const source: UnderlyingSource<Uint8Array> = {
      async pull(stream) {
        try {
          const { done, value } = await pieces.next();
          if (!done) return stream.enqueue(Buffer.from(value));
          stream.close();
        } catch (error) {
          stream.error(error);
        }
        ended.abort();
      },
      cancel: () => ended.abort(),
    };
    const headers = { "content-type": this.#type, "x-accel-buffering": "no" };
    const response = new Response(new ReadableStream(source, { highWaterMark: 0 }), { headers });
    streamed.add(response);
    return response;
  }
}

/** From what a route's handler gave. */
export function toReply(value: unknown): Reply | StreamedReply {
  if (value instanceof Response || value instanceof StreamedReply) return value;
  return value === undefined ? new Response(null, { status: 204 }) : JSON.stringify(value);
}

function nodeHeadersOf({ headers }: Response): OutgoingHttpHeaders {
  const cookies = headers.getSetCookie();
  return { ...Object.fromEntries(headers), ...(cookies.length > 0 && { "set-cookie": cookies }) };
}

/** Every reply leaves through here, with the headers that guard it. */
export class Replies {
  readonly #guards: [string, string][];
  readonly #ofJson: Record<string, string>;

  constructor({ secure }: Site) {
    this.#guards = Object.entries({ ...GUARDS, ...(secure && { "strict-transport-security": "max-age=31536000" }) });
    this.#ofJson = {
      ...Object.fromEntries(this.#guards),
      "cache-control": "no-store",
      "content-type": "application/json",
    };
  }

  response(reply: Reply): Response {
    if (typeof reply === "string") return new Response(reply, { headers: this.#ofJson });
    for (const [name, value] of this.#guards) reply.headers.set(name, value);
    if (!reply.headers.has("cache-control")) reply.headers.set("cache-control", "no-store");
    return reply;
  }

  async write(reply: Reply, outgoing: ServerResponse): Promise<void> {
    if (typeof reply !== "string" && streamed.has(reply)) {
      return pipeline(reply.body as ReadableStream, outgoing.writeHead(200, nodeHeadersOf(this.response(reply))));
    }
    const [status, headers, text] =
      typeof reply === "string"
        ? [200, this.#ofJson, reply]
        : [reply.status, nodeHeadersOf(this.response(reply)), await reply.text()];
    // As an object: a host's middleware may wrap writeHead, and some misread a list.
    outgoing.writeHead(status, { "content-length": Buffer.byteLength(text), ...headers }).end(text);
  }
}
