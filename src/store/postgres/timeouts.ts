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
  /** After a fault that may pass, the transaction is tried again for this long. */
  retryMs: 5000,
};

/** Undefined if the time runs out first. */
export function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const timer = ms === Infinity ? undefined : setTimeout(() => resolve(undefined), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
