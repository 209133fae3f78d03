import type { ServerResponse } from "node:http";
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

/** Every reply leaves through here, with the headers that guard it. */
export class Replies {
  readonly #guards: [string, string][];
  readonly #ofJson: [string, string][];
  readonly #ofJsonFlat: string[];

  constructor({ secure }: Site) {
    this.#guards = Object.entries({ ...GUARDS, ...(secure && { "strict-transport-security": "max-age=31536000" }) });
    this.#ofJson = [...this.#guards, ["cache-control", "no-store"], ["content-type", "application/json"]];
    this.#ofJsonFlat = this.#ofJson.flat();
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
        ? [200, this.#ofJsonFlat, reply]
        : [reply.status, [...this.response(reply).headers].flat(), await reply.text()];
    outgoing.writeHead(status, [...headers, "content-length", String(Buffer.byteLength(text))]).end(text);
  }
}
