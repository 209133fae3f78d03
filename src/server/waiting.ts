import { linkedController } from "../runtime/signals.js";
import { whole } from "./input.js";
import type { Served } from "./route.js";

export const waitMs = whole(0, 300_000).default(0).describe("With nothing new, wait this long for something.");

/** Runs a wait that ends early if the caller goes or the server stops. */
export function waiting<Value>(
  { gone, stopping, metrics }: Served & { gone: AbortSignal },
  wait: (signal: AbortSignal) => Promise<Value>,
  cancelled?: AbortSignal,
): Promise<Value> {
  const over = linkedController(gone, stopping, cancelled);
  metrics.waiters.inc();
  return wait(over.signal).finally(() => {
    metrics.waiters.dec();
    over.abort();
  });
}
