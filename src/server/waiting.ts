import { linkedController } from "../runtime/signals.js";
import { whole } from "./input.js";
import type { ServerContext } from "./route.js";

export const waitMs = whole(0, 300_000).default(0).describe("With nothing new, wait this long for something.");

/** Runs a wait that ends early if the client disconnects or the server stops. */
export function waiting<Value>(
  { request, stopping, metrics }: ServerContext & { request: Request },
  wait: (signal: AbortSignal) => Promise<Value>,
  cancelled?: AbortSignal,
): Promise<Value> {
  const over = linkedController(request.signal, stopping, cancelled);
  metrics.waiters.inc();
  return wait(over.signal).finally(() => {
    metrics.waiters.dec();
    over.abort();
  });
}
