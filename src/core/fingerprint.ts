import { createHmac, hash } from "node:crypto";
import canonicalize from "canonicalize";
import type { JsonObject } from "./json.js";
import { replaceSecrets } from "./secrets.js";
import type { ToolDefinition } from "./tool.js";

/** SHA-256, in hex, over the RFC 8785 form of a JSON value. */
export function digest(value: unknown): string {
  return hash("sha256", canonicalize(value) ?? "");
}

/** The same under the store's key, so that a digest cannot be used to guess a secret. */
export function keyedDigest(value: unknown, storeKey: string): string {
  return createHmac("sha256", storeKey)
    .update(canonicalize(value) ?? "")
    .digest("hex");
}

/** What a decision binds to. */
export function fingerprintCall(
  tool: ToolDefinition,
  args: JsonObject,
  place: { cwd: string; permissions: JsonObject },
  storeKey: string,
): string {
  return digest({
    tool: tool.name,
    version: tool.version ?? null,
    schema: tool.schema ?? null,
    sandbox: tool.sandbox,
    args: replaceSecrets(args, tool.secrets, (secret) => keyedDigest(secret, storeKey)),
    cwd: place.cwd,
    permissions: place.permissions,
  });
}
