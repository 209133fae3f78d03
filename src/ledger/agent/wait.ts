import { notFound } from "../../core/errors.js";
import type { RoundView } from "../../core/ledger.js";
import { within } from "../../runtime/signals.js";
import type { LedgerContext } from "../context.js";
import { claimableCalls, dueAt, isVerifyDue, type RoundState, statusOf } from "../machine/state.js";
import { recentRounds } from "../storage/recent-rounds.js";
import { changeRound, findRound } from "../storage/rounds.js";
import { roundView } from "../views/round-view.js";
import { watch } from "../watch.js";
import { mayAccess } from "./ownership.js";

/** A change that takes longer is probably waiting for a lock, which must not keep a waiter past its time. */
const AWAIT_CHANGE_MS = 100;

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
      // Most often it is woken by a change of this process, just before that resolves. The change's state saves a read.
      const changing = last ? undefined : recentRounds(store).changing(id);
      const committed = changing && (await within(changing, AWAIT_CHANGE_MS));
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
