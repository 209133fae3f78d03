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

/** A schema is most of what a fingerprint covers, and is the same for each call of its tool. */
const canonicalSchemas = new WeakMap<JsonObject, string>();

function canonicalSchema(schema: JsonObject | undefined): string {
  if (!schema) return "null";
  if (!canonicalSchemas.has(schema)) canonicalSchemas.set(schema, canonicalize(schema) as string);
  return canonicalSchemas.get(schema) as string;
}

/**
 * What a decision binds to: the `digest` of `{ args, cwd, permissions, sandbox, schema, tool, version }`. RFC 8785 sorts
 * the keys in that order, so the schema's cached text goes between the two halves.
 */
export function fingerprintCall(
  { name, version, schema, sandbox, secrets }: ToolDefinition,
  given: JsonObject,
  { cwd, permissions }: { cwd: string; permissions: JsonObject },
  storeKey: string,
): string {
  const args = replaceSecrets(given, secrets, (secret) => keyedDigest(secret, storeKey));
  const before = canonicalize({ args, cwd, permissions, sandbox }) as string;
  const after = canonicalize({ tool: name, version: version ?? null }) as string;
  return hash("sha256", `${before.slice(0, -1)},"schema":${canonicalSchema(schema)},${after.slice(1)}`);
}
