import type { Signal } from "../../core/halt.js";
import type { Ledger, RoundView } from "../../core/ledger.js";
import { isName } from "../../core/names.js";
import { peekAtRound } from "../../store/rounds.js";
import type { LedgerContext } from "../context.js";
import { readRound } from "../round/change-round.js";
import { roundView } from "../round/round-view.js";
import { watch } from "../watch.js";

/** While it sleeps it holds nothing of the round, and reads nothing. */
export function wait(
  context: LedgerContext,
  { round: id, version, waitMs }: Parameters<Ledger["wait"]>[0],
  signal?: Signal,
): Promise<RoundView> {
  const { store } = context;
  return watch<RoundView>(context, {
    round: id,
    waitMs,
    signal,
    async look({ last, heard }) {
      const glance = last || heard || !isName(id) ? undefined : await store.read((tx) => peekAtRound(tx, id));
      if (glance && glance.version <= version && glance.dueInMs > 0) return { lookAgainInMs: glance.dueInMs };
      const { round, dueInMs } = await readRound(store, id);
      return last || round.version > version ? { found: roundView(round) } : { lookAgainInMs: dueInMs };
    },
  });
}
