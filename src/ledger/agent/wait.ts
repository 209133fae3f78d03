import type { Ledger, RoundView } from "../../core/ledger.js";
import type { LedgerContext } from "../context.js";
import { readRound } from "../round/change-round.js";
import { roundView } from "../round/round-view.js";
import { watch } from "../watch.js";

export async function wait(
  context: LedgerContext,
  query: Parameters<Ledger["wait"]>[0],
  signal?: AbortSignal,
): Promise<RoundView> {
  const round = await watch(context, {
    round: query.round,
    waitMs: query.waitMs,
    signal,
    look: async () => {
      const { round: value, dueInMs } = await readRound(context.store, query.round);
      return { value, enough: value.version > query.version, lookAgainInMs: dueInMs };
    },
  });
  return roundView(round);
}
