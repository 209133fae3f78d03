// OpenTelemetry, through its API package alone. That is loaded only once a program has set up an SDK.
import type * as Api from "@opentelemetry/api";

/** Where every copy of the API keeps what an SDK has registered. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");

export const SCOPE = "holdpoint";

export type OpenTelemetry = typeof Api;

let loading: Promise<OpenTelemetry> | undefined;

/** Undefined while nothing would receive this kind of signal. */
export function openTelemetry(signal: "trace" | "metrics"): Promise<OpenTelemetry> | undefined {
  if (!(globalThis as { [REGISTRY]?: Record<string, unknown> })[REGISTRY]?.[signal]) return undefined;
  loading ??= import("@opentelemetry/api");
  return loading;
}
