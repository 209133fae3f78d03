import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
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

/** Gives the function through which every reply leaves, with the headers that guard it. */
export function replySender({ secure }: Site): (reply: Reply, outgoing?: ServerResponse) => Response {
  const guards = Object.entries({ ...GUARDS, ...(secure && { "strict-transport-security": "max-age=31536000" }) });
  const ofJson = { ...Object.fromEntries(guards), "cache-control": "no-store", "content-type": "application/json" };
  return (reply, outgoing) => {
    if (typeof reply !== "string") {
      for (const [name, value] of guards) reply.headers.set(name, value);
      if (!reply.headers.has("cache-control")) reply.headers.set("cache-control", "no-store");
      return reply;
    }
    if (!outgoing) return new Response(reply, { headers: ofJson });
    // Making a Response, and reading its stream back, costs more than most operations do.
    outgoing.writeHead(200, { ...ofJson, "content-length": Buffer.byteLength(reply) }).end(reply);
    return RESPONSE_ALREADY_SENT;
  };
}
