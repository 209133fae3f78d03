import { linkedController, sleep } from "../runtime/signals.js";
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
  let wakeUp = linkedController(signal, closing);
  const subscription =
    waitMs > 0
      ? feed.subscribe(
          round,
          (stored) => {
            if (!wakes || wakes(stored)) wakeUp.abort();
          },
          () => wakeUp.abort(),
        )
      : undefined;
  try {
    // Subscribing first and checking second leaves no moment in which a commit is missed.
    await subscription?.ready;
    for (let woken = false; ; ) {
      const last = performance.now() >= deadline || signal?.aborted || closing.aborted;
      const result = await check({ last, woken });
      if ("found" in result) return result.found;
      await sleep(Math.min(deadline - performance.now(), result.checkAgainInMs), wakeUp.signal);
      woken = wakeUp.signal.aborted;
      wakeUp.abort();
      wakeUp = linkedController(signal, closing);
    }
  } finally {
    wakeUp.abort();
    subscription?.stop();
  }
}
