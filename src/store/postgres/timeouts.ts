import { sleep } from "../../runtime/signals.js";
import { isStartingUp } from "./errors.js";

/** How long the store waits for each thing that can fail to happen. */
export const TIMEOUTS = {
  /** For a connection to open, or to show that it is still there. */
  connectMs: 5000,
  /** For a lock that another transaction holds. */
  lockMs: 10_000,
  /** The server ends a transaction whose process is silent for this long. Below `lockMs`, so that waiters go on. */
  silentMs: 5000,
  /** For the answer to a statement. Above `lockMs`. */
  answerMs: 20_000,
  /** After a transient error, the transaction is tried again for this long. */
  retryMs: 5000,
  /** The same for a database that is starting, or has yet to take the connection, as one does that sleeps while idle. */
  wakeMs: 30_000,
};

/** Retries an attempt with a short back-off, for as long as `isRetryable` accepts its errors and the time-out allows. */
export async function withRetries<Result>(
  attempt: () => Promise<Result>,
  isRetryable: (error: unknown) => boolean,
): Promise<Result> {
  let failingSince: number | undefined;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      failingSince ??= performance.now();
      const failedMs = performance.now() - failingSince;
      if (!isRetryable(error) || failedMs >= Math.max(TIMEOUTS.retryMs, isStartingUp(error) ? TIMEOUTS.wakeMs : 0))
        throw error;
      await sleep(Math.random() * Math.min(10 + failedMs, 250));
    }
  }
}
