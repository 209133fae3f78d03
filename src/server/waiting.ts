import { Halt, type Signal } from "../core/halt.js";
import { whole } from "./input.js";
import type { Served } from "./route.js";

export const waitMs = whole(0, 300_000).default(0).describe("With nothing new, wait this long for something.");

/** Runs a wait that ends early if the caller goes or the server stops. */
export async function waiting<Value>(
  { request, stopping, metrics }: Served & { request: Request },
  wait: (signal: Signal) => Promise<Value>,
  cancelled?: Signal,
): Promise<Value> {
  const over = new Halt(request.signal, stopping, cancelled);
  metrics.waiters.inc();
  try {
    return await wait(over);
  } finally {
    metrics.waiters.dec();
    over.abort();
  }
}
