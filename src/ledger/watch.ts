import { addAbortListener, LONGEST_TIMER_MS, removeAbortListener } from "../runtime/signals.js";
import type { StoredEvent } from "../store/events.js";
import type { LedgerContext } from "./context.js";

interface Watch<Value> {
  /** Only this round's events wake it. Undefined: any that `wakes` accepts. */
  round: string | undefined;
  wakes?(stored: StoredEvent): boolean;
  waitMs: number;
  signal: AbortSignal | undefined;
  /** `last`: there will be no other check. */
  check(state: { last: boolean }): Promise<{ found: Value } | { checkAgainInMs: number }>;
}

/** A long poll: checks until it finds a value, and sleeps in between until an event wakes it. The last check must find one. */
export async function watch<Value>({ feed, closing }: LedgerContext, options: Watch<Value>): Promise<Value> {
  const { round, wakes, waitMs, signal } = options;
  const deadline = performance.now() + waitMs;
  let isWoken = false;
  let endSleep: (() => void) | undefined;
  // A server holds thousands of these, so one function serves for every cause.
  const wake = (stored?: StoredEvent): void => {
    if (stored && wakes && !wakes(stored)) return;
    isWoken = true;
    endSleep?.();
  };
  const subscription = waitMs > 0 ? feed.subscribe(round, wake, wake) : undefined;
  if (signal) addAbortListener(signal, wake);
  addAbortListener(closing, wake);
  try {
    // Subscribing first and checking second leaves no moment in which a commit is missed.
    await subscription?.ready;
    for (;;) {
      const result = await options.check({ last: performance.now() >= deadline || signal?.aborted || closing.aborted });
      if ("found" in result) return result.found;
      if (!isWoken) {
        const ms = Math.min(deadline - performance.now(), result.checkAgainInMs, LONGEST_TIMER_MS);
        const timer = setTimeout(wake, Math.max(0, ms));
        await new Promise<void>((resolve) => {
          endSleep = resolve;
        });
        clearTimeout(timer);
      }
      isWoken = false;
    }
  } finally {
    if (signal) removeAbortListener(signal, wake);
    removeAbortListener(closing, wake);
    subscription?.stop();
  }
}
