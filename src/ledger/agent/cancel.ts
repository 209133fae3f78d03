import type { Ending } from "../../core/ending.js";
import type { Ledger, RoundView } from "../../core/ledger.js";
import { appendEvents } from "../../store/events.js";
import { undeliveredRounds } from "../../store/find-rounds.js";
import { loadRun, saveRun } from "../../store/runs.js";
import { lockOrCreateThread } from "../../store/threads.js";
import type { LedgerContext } from "../context.js";
import { beginChange, changeRound } from "../round/change-round.js";
import { statusOf } from "../round/progress.js";
import { stopRound } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";
import { roundView } from "../round/round-view.js";

function stopIfPending(change: RoundChange, ending: Ending): void {
  if (statusOf(change.round) === "pending") stopRound(change, ending);
}

export async function cancelRound(context: LedgerContext, id: string): Promise<RoundView> {
  return roundView(await changeRound(context.store, id, (change) => stopIfPending(change, { cause: "withdrawn" })));
}

/** Stops the rounds of a run and of its children. They refuse new ones, in any process and after a restart. */
export function cancelRun(context: LedgerContext, target: Parameters<Ledger["cancelRun"]>[0]): Promise<void> {
  const { run, reason } = target;
  return context.store.write(async (tx) => {
    const threadId = await lockOrCreateThread(tx, target);
    const stored = await loadRun(tx, threadId, run);
    if (stored?.cancelled) return;
    await saveRun(tx, threadId, run, { ...stored, cancelled: true });
    await appendEvents(tx, target, [{ type: "run.cancelled", run, reason }]);
    for (const id of await undeliveredRounds(tx, { threadId })) {
      const change = await beginChange(tx, id);
      if (!change.round.runIds.includes(run)) continue;
      stopIfPending(change, { cause: "withdrawn", reason });
      await change.save();
    }
  });
}
