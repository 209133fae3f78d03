import { sleep } from "../runtime/signals.js";
import type { Store } from "../store/store.js";

/** Work is done in slices of about this long. */
const SLICE_MS = 3;

let readers = 0;

/**
 * Runs work that reads the store many times, and rests between its reads: all such work together takes at most half
 * of the process's time. SQLite never waits, so a long history would otherwise keep a server from its agents.
 */
export async function throttled<Result>(
  store: Store,
  signal: AbortSignal,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  let began = performance.now();
  const afterRest = async <Value>(read: () => Promise<Value>): Promise<Value> => {
    const workedMs = performance.now() - began;
    if (workedMs >= SLICE_MS) {
      await sleep(workedMs * (2 * readers - 1), signal);
      began = performance.now();
    }
    signal.throwIfAborted();
    return read();
  };
  const read: Store["read"] = (step) => afterRest(() => store.read(step));
  const select: Store["select"] = (...query) => afterRest(() => store.select(...query));
  readers += 1;
  try {
    return await work({ ...store, read, select });
  } finally {
    readers -= 1;
  }
}
