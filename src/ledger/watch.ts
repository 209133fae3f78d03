import { linkedController, sleep } from "../runtime/signals.js";
import type { StoredEvent } from "../store/events.js";
import type { LedgerContext } from "./context.js";

interface Watch<Value> {
  /** Only this round's events wake it. Undefined: any that `wakes` accepts. */
  round: string | undefined;
  wakes?(stored: StoredEvent): boolean;
  waitMs: number;
  signal: AbortSignal | undefined;
  /** `last`: there will be no other look. `heard`: an event has come since the one before. */
  look(turn: { last: boolean; heard: boolean }): Promise<{ found: Value } | { lookAgainInMs: number }>;
}

/** Looks until it finds something, sleeping in between until an event wakes it. The last look must find. */
export async function watch<Value>({ feed, closing }: LedgerContext, options: Watch<Value>): Promise<Value> {
  const { round, wakes, waitMs, signal, look } = options;
  const deadline = performance.now() + waitMs;
  let alarm = linkedController(signal, closing);
  const subscription =
    waitMs > 0
      ? feed.subscribe(
          round,
          (stored) => {
            if (!wakes || wakes(stored)) alarm.abort();
          },
          () => alarm.abort(),
        )
      : undefined;
  try {
    // Subscribing first and looking second leaves no moment in which a commit is missed.
    await subscription?.ready;
    for (let heard = false; ; ) {
      const last = performance.now() >= deadline || signal?.aborted || closing.aborted;
      const sight = await look({ last, heard });
      if ("found" in sight) return sight.found;
      await sleep(Math.min(deadline - performance.now(), sight.lookAgainInMs), alarm.signal);
      heard = alarm.signal.aborted;
      alarm.abort();
      alarm = linkedController(signal, closing);
    }
  } finally {
    alarm.abort();
    subscription?.stop();
  }
}
