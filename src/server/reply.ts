import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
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

/** From what a route's handler gave. */
export function toReply(value: unknown): Reply {
  if (value instanceof Response) return value;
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

  /** Not for a stream. */
  async write(reply: Reply, outgoing: ServerResponse): Promise<void> {
    const [status, headers, text] =
      typeof reply === "string"
        ? [200, this.#ofJson, reply]
        : [reply.status, nodeHeadersOf(this.response(reply)), await reply.text()];
    // As an object: a host's middleware may wrap writeHead, and some misread a list.
    outgoing.writeHead(status, { "content-length": Buffer.byteLength(text), ...headers }).end(text);
  }
}
