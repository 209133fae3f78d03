import { Halt, type Signal } from "../core/halt.js";
import { whole } from "./input.js";
import type { Served } from "./route.js";

export const waitMs = whole(0, 300_000).default(0).describe("With nothing new, wait this long for something.");

/** Runs a wait that ends early if the caller goes or the server stops. */
export function waiting<Value>(
  { gone, stopping, metrics }: Served & { gone: Signal },
  wait: (signal: Signal) => Promise<Value>,
  cancelled?: Signal,
): Promise<Value> {
  const over = new Halt(gone, stopping, cancelled);
  metrics.waiters.inc();
  return wait(over).finally(() => {
    metrics.waiters.dec();
    over.abort();
  });
}
