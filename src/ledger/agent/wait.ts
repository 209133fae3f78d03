import type { Signal } from "../../core/halt.js";
import type { RoundView } from "../../core/ledger.js";
import { isName } from "../../core/names.js";
import type { RoundRecord } from "../../store/records.js";
import { peekAtRound } from "../../store/rounds.js";
import type { LedgerContext } from "../context.js";
import { readRound } from "../round/change-round.js";
import { claimableCalls, statusOf } from "../round/progress.js";
import { roundView } from "../round/round-view.js";
import { watch } from "../watch.js";

function needsItsAgent(round: RoundRecord): boolean {
  return (
    statusOf(round) !== "pending" || claimableCalls(round).length > 0 || round.calls.some((call) => call.verifyDue)
  );
}

/**
 * The round, once it is past `version`; without one, once its agent has something to do. While it sleeps it holds
 * nothing of the round, and reads nothing.
 */
export function wait(
  context: LedgerContext,
  { round: id, version, waitMs }: { round: string; version?: number; waitMs: number },
  signal?: Signal,
): Promise<RoundView> {
  const { store } = context;
  return watch<RoundView>(context, {
    round: id,
    waitMs,
    signal,
    async look({ last, heard }) {
      if (version !== undefined && !last && !heard && isName(id)) {
        const glance = await store.read((tx) => peekAtRound(tx, id));
        if (glance && glance.version <= version && glance.dueInMs > 0) return { lookAgainInMs: glance.dueInMs };
      }
      const { round, dueInMs } = await readRound(store, id);
      const isNews = version === undefined ? needsItsAgent(round) : round.version > version;
      return last || isNews ? { found: roundView(round) } : { lookAgainInMs: dueInMs };
    },
  });
}
