import { LONGEST_TIMER_MS, onAbort } from "../runtime/signals.js";
import type { StoredEvent } from "../store/events.js";
import type { LedgerContext } from "./context.js";

interface Watch<Value> {
  /** Only this round's events wake it. Undefined: any that `wakes` accepts. */
  round: string | undefined;
  wakes?(stored: StoredEvent): boolean;
  waitMs: number;
  signal: AbortSignal | undefined;
  /** `last`: there will be no other check. `woken`: an event has come since the check before. */
  check(state: { last: boolean; woken: boolean }): Promise<{ found: Value } | { checkAgainInMs: number }>;
}

/** A long poll: checks until it finds a value, and sleeps in between until an event wakes it. The last check must find one. */
export async function watch<Value>({ feed, closing }: LedgerContext, options: Watch<Value>): Promise<Value> {
  const { round, wakes, waitMs, signal, check } = options;
  const deadline = performance.now() + waitMs;
  let isWoken = false;
  let endSleep = (): void => {};
  const wake = (): void => {
    isWoken = true;
    endSleep();
  };
  const sleepUnlessWoken = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      if (isWoken) return resolve();
      const timer = setTimeout(resolve, Math.max(0, Math.min(ms, LONGEST_TIMER_MS)));
      endSleep = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  const onEvent = (stored: StoredEvent): void => {
    if (!wakes || wakes(stored)) wake();
  };
  const subscription = waitMs > 0 ? feed.subscribe(round, onEvent, wake) : undefined;
  const stopListening = [onAbort(signal, wake), onAbort(closing, wake)];
  try {
    // Subscribing first and checking second leaves no moment in which a commit is missed.
    await subscription?.ready;
    for (let woken = false; ; ) {
      const last = performance.now() >= deadline || signal?.aborted || closing.aborted;
      const result = await check({ last, woken });
      if ("found" in result) return result.found;
      await sleepUnlessWoken(Math.min(deadline - performance.now(), result.checkAgainInMs));
      woken = isWoken;
      isWoken = false;
    }
  } finally {
    for (const stop of stopListening) stop();
    subscription?.stop();
  }
}
