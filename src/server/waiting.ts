import { following } from "../core/pause.js";
import { whole } from "./input.js";
import type { Served } from "./route.js";

export const waitMs = whole(0, 300_000).default(0).describe("With nothing new, wait this long for something.");

/** Runs a wait that ends early if the caller goes or the server stops. */
export async function waiting<Value>(
  { request, stopping, metrics }: Served & { request: Request },
  wait: (signal: AbortSignal) => Promise<Value>,
  cancelled?: AbortSignal,
): Promise<Value> {
  const over = following(request.signal, stopping, cancelled);
  metrics.waiters.inc();
  try {
    return await wait(over.signal);
  } finally {
    metrics.waiters.dec();
    over.abort();
  }
}
