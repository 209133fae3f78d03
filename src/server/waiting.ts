import { whole } from "./input.js";
import type { ServerContext } from "./route.js";

export const waitMs = whole(0, 300_000).default(0).describe("With nothing new, wait this long for something.");

/** Counts the caller among the server's waiters until the wait is over. */
export function waiting<Value>({ metrics }: ServerContext, wait: Promise<Value>): Promise<Value> {
  const over = (): void => metrics.waiters.dec();
  metrics.waiters.inc();
  wait.then(over, over);
  return wait;
}
