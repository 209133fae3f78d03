import type { Ledger, RoundView } from "../../core/ledger.js";
import type { RoundRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { changeRound } from "../round/change-round.js";
import { statusOf } from "../round/progress.js";
import { roundView } from "../round/round-view.js";

/** A caller has the round's results, if there are any yet. From now on, replays give the same ones. */
export function markDelivered(round: RoundRecord): void {
  if (statusOf(round) === "pending") return;
  round.delivered = true;
  for (const call of round.calls) {
    const awaitsReport = call.tokens.length > (call.settled?.length ?? 0);
    const mayChange = call.status === "unknown" || (awaitsReport && !["succeeded", "released"].includes(call.status));
    if (mayChange) call.deliveredEnding ??= call.lateEnding ?? call.ending;
  }
}

export async function leave(context: LedgerContext, departure: Parameters<Ledger["leave"]>[0]): Promise<RoundView> {
  const left = await changeRound(context.store, departure.round, ({ round, now }) => {
    if (departure.deliver) markDelivered(round);
    // A retry may take over at once. An attached round instead lives out its lease, so that polling keeps it.
    if (!round.attached && round.waiter?.id === departure.waiter) round.waiter.until = now;
  });
  return roundView(left);
}
