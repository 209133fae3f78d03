// Insights and suggestions as the server runs them: throttled, and on recent history only. The CLI reads all of it.
import type { Insights, Suggestions } from "../core/insights.js";
import type { LedgerContext } from "../ledger/context.js";
import type { Viewer } from "../store/audiences.js";
import { RefusalIndex } from "../store/refusals.js";
import type { Store } from "../store/store.js";
import { insights } from "./insights.js";
import { suggest } from "./suggest.js";
import { throttled } from "./throttle.js";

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
