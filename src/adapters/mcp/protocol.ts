// The proxy relays JSON-RPC messages as they are, so that what it has never heard of passes through too.
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.js";

export type Id = string | number;

/** A request or a notification, without its id. */
export interface MethodCall {
  method: string;
  params?: JsonObject;
}

export type RpcError = { code: number; message: string; data?: Json };
export type Reply = { result: JsonObject; error?: undefined } | { error: RpcError; result?: undefined };

/** A request, a notification or a response, which the SDK's transport has checked already. */
export type Message = (MethodCall & { id?: Id }) | (Reply & { id?: Id; method?: undefined });

/** One request of a client's, while it is unanswered. */
export interface Exchange {
  id: Id;
  /** Aborted when no answer is wanted any more. A cancellation's parameters are its reason. */
  signal: AbortSignal;
  /** Passes on what belongs to the request, such as its progress. */
  send(message: Message): void;
}

/** The first revision without sessions. Its requests are "modern", and those of earlier ones "legacy". */
export const MODERN_VERSION = "2026-07-28";
export const LEGACY_VERSION = "2025-11-25";

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  client: "io.modelcontextprotocol/clientInfo",
  server: "io.modelcontextprotocol/serverInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
  subscription: "io.modelcontextprotocol/subscriptionId",
} as const;

export const CODE = {
  parse: -32700,
  invalidRequest: -32600,
  noMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  legacyNoResource: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

/** The largest message, either way. */
export const MESSAGE_BYTES = 64 * 1024 * 1024;

export function failure(code: number, message: string, data?: Json): Reply {
  return { error: { code, message, ...(data !== undefined && { data }) } };
}

/** The object at a path of keys, or an empty one. */
export function objectAt(value: Json | undefined, ...path: string[]): JsonObject {
  const found = path.reduce(ownValue, value);
  return isJsonObject(found) ? found : {};
}

export function metaOf({ params }: MethodCall): JsonObject {
  return objectAt(params, "_meta");
}

export function withMeta<Each extends MethodCall>(call: Each, more: JsonObject): Each {
  return { ...call, params: { ...call.params, _meta: { ...metaOf(call), ...more } } };
}

export function isModern(request: MethodCall): boolean {
  return metaOf(request)[META.version] !== undefined;
}

/** A request of the proxy's own, in the same era and for the same client as `model`. */
export function requestLike(model: MethodCall, method: string, params: JsonObject): MethodCall {
  if (!isModern(model)) return { method, params };
  const keys: string[] = [META.version, META.capabilities, META.client];
  const envelope = Object.entries(metaOf(model)).filter(([key]) => keys.includes(key));
  return withMeta({ method, params }, Object.fromEntries(envelope));
}

export function needsInput({ result }: Reply): boolean {
  return result?.resultType === "input_required";
}

/** Whether an exchange's signal was aborted by the client's `notifications/cancelled`. */
export function isCancellation(reason: unknown): reason is JsonObject {
  return isJsonObject(reason) && "requestId" in reason;
}
