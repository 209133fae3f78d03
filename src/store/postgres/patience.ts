/** How long the store waits for each thing that can fail to happen. */
export interface Patience {
  /** For a connection to open, or to show that it is still there. */
  connectMs: number;
  /** For a lock that another transaction holds. */
  lockMs: number;
  /** The server ends a transaction whose process is silent for this long. Below `lockMs`, so that waiters go on. */
  silentMs: number;
  /** For the answer to a statement. Above `lockMs`. */
  answerMs: number;
  /** After a fault that may pass, the transaction is tried again for this long. */
  retryMs: number;
}

export const PATIENCE: Patience = { connectMs: 5000, lockMs: 10_000, silentMs: 5000, answerMs: 20_000, retryMs: 5000 };

/** Undefined if the time runs out first. */
export function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const timer = ms === Infinity ? undefined : setTimeout(() => resolve(undefined), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
