import { notFound } from "../../core/errors.js";
import type { RoundView } from "../../core/ledger.js";
import type { LedgerContext } from "../context.js";
import { claimableCalls, dueAt, isVerifyDue, type RoundState, statusOf } from "../machine/state.js";
import { recentRounds } from "../storage/recent-rounds.js";
import { changeRound, findRound } from "../storage/rounds.js";
import { roundView } from "../views/round-view.js";
import { watch } from "../watch.js";
import { mayAccess } from "./ownership.js";

function needsItsAgent(round: RoundState): boolean {
  return statusOf(round) !== "pending" || claimableCalls(round).length > 0 || round.calls.some(isVerifyDue);
}

/**
 * The round, once it is past `version`; without one, once its agent has something to do. While it sleeps it holds
 * nothing of the round, and reads nothing.
 */
export function wait(
  context: LedgerContext,
  { round: id, version, waitMs }: { round: string; version?: number; waitMs: number },
  signal?: AbortSignal,
): Promise<RoundView> {
  const { store } = context;
  const shouldReturn = (round: RoundState): boolean =>
    version === undefined ? needsItsAgent(round) : round.version > version;
  return watch<RoundView>(context, {
    round: id,
    waitMs,
    signal,
    async check({ last }) {
      // Most often a commit of this process has woken it, and that commit's state saves a read.
      const committed = last ? undefined : await recentRounds(store).changing(id);
      if (committed && mayAccess(context, committed) && shouldReturn(committed)) return { found: roundView(committed) };

      const stored = await findRound(store, id);
      if (!stored || !mayAccess(context, stored.state)) throw notFound("round", id);
      const isDue = (dueAt(stored.state) ?? Infinity) <= stored.now;
      const round = isDue ? await changeRound(store, stored, { type: "tick" }) : stored.state;
      if (last || shouldReturn(round)) return { found: roundView(round) };
      return { checkAgainInMs: (dueAt(round) ?? Infinity) - stored.now };
    },
  });
}
