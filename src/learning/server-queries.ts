// Insights and suggestions as the server runs them: throttled, and on recent history only. The CLI reads all of it.
import type { Insights, Suggestions } from "../core/insights.js";
import type { LedgerContext } from "../ledger/context.js";
import { sleep } from "../runtime/signals.js";
import type { Viewer } from "../store/audiences.js";
import { RefusalIndex } from "../store/refusals.js";
import type { Store } from "../store/store.js";
import { insights } from "./insights.js";
import { suggest } from "./suggest.js";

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

const MAX_ROUNDS = 20_000;
const MAX_ASKED_ROUNDS = 2000;

const refusalIndexes = new WeakMap<Store, RefusalIndex>();

export function serveInsights(
  ledger: Pick<LedgerContext, "store" | "policy">,
  query: { viewer: Viewer; days: number; utcOffset: number },
  signal: AbortSignal,
): Promise<Insights> {
  return throttled(ledger.store, signal, (store) => insights(store, { ...query, mostRounds: MAX_ROUNDS }));
}

export async function serveSuggestions(
  ledger: Pick<LedgerContext, "store" | "policy">,
  { viewer, days }: { viewer: Viewer; days: number },
  signal: AbortSignal,
): Promise<Suggestions> {
  const refusals = refusalIndexes.get(ledger.store) ?? new RefusalIndex();
  refusalIndexes.set(ledger.store, refusals);
  const query = { viewer, refusals, since: Date.now() - days * 86_400_000, mostRounds: MAX_ASKED_ROUNDS };
  const policy = await ledger.policy();
  const found = await throttled(ledger.store, signal, (store) => suggest(store, policy, query));
  return { ...found, file: policy.source.file };
}
