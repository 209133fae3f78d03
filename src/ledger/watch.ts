import { following, pause } from "../core/pause.js";
import type { StoredEvent } from "../store/events.js";
import type { LedgerContext } from "./context.js";

/** A waiter looks for itself this often, and so learns of a store that has stopped working. */
const LONGEST_SLEEP_MS = 30_000;

interface Watch<Value> {
  /** Only this round's events wake it. Undefined: any that `wakes` accepts. */
  round: string | undefined;
  wakes?(stored: StoredEvent): boolean;
  waitMs: number;
  signal: AbortSignal | undefined;
  look(): Promise<{ value: Value; enough: boolean; lookAgainInMs: number }>;
}

/** Looks until it has enough or the wait is over, sleeping in between until an event wakes it. */
export async function watch<Value>({ feed, closing }: LedgerContext, options: Watch<Value>): Promise<Value> {
  const { round, wakes, waitMs, signal, look } = options;
  if (waitMs <= 0) return (await look()).value;
  const deadline = performance.now() + waitMs;
  let alarm = following(signal, closing);
  const subscription = feed.subscribe(round, (stored) => {
    if (!wakes || wakes(stored)) alarm.abort();
  });
  try {
    // Subscribing first and looking second leaves no moment in which a commit is missed.
    await subscription.ready;
    for (;;) {
      const { value, enough, lookAgainInMs } = await look();
      const remainingMs = deadline - performance.now();
      if (enough || remainingMs <= 0 || signal?.aborted || closing.aborted) return value;
      await pause(Math.min(remainingMs, lookAgainInMs, LONGEST_SLEEP_MS), alarm.signal);
      alarm.abort();
      alarm = following(signal, closing);
    }
  } finally {
    alarm.abort();
    subscription.stop();
  }
}
