import { notFound } from "../../core/errors.js";
import type { Ledger, RoundView } from "../../core/ledger.js";
import { missingTool } from "../../core/tool.js";
import { undeliveredRounds } from "../../store/find-rounds.js";
import type { RoundRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { beginChange, requireRound, sweep } from "../round/change-round.js";
import { isOver, openRequestOf } from "../round/progress.js";
import { announce } from "../round/requests.js";
import { roundViewWithState } from "../round/round-view.js";

/** A round without ids runs only for a caller who comes back for it. */
function belongsTo(round: RoundRecord, gate: string): boolean {
  return round.gate === gate && !round.identity;
}

/** The rounds whose results no caller has had, oldest first. */
export async function resumable({ store }: LedgerContext, gate: string, owner?: string): Promise<RoundView[]> {
  await sweep(store);
  return store.read(async (tx) => {
    const views: RoundView[] = [];
    for (const id of await undeliveredRounds(tx, { gate, owner })) {
      const round = await requireRound(tx, id);
      if (belongsTo(round, gate)) views.push(await roundViewWithState(tx, round));
    }
    return views;
  });
}

/** One page of `resumable`. `next` is the id to go on after. */
export async function resumablePage(
  context: LedgerContext,
  query: { gate: string; owner?: string; after?: string },
): Promise<{ rounds: RoundView[]; next?: string }> {
  const all = await resumable(context, query.gate, query.owner);
  const rounds = all.slice(all.findIndex(({ id }) => id === query.after) + 1);
  return { rounds: rounds.slice(0, 100), next: rounds[100] && rounds[99]?.id };
}

export function resume({ store }: LedgerContext, query: Parameters<Ledger["resume"]>[0]): Promise<RoundView> {
  return store.write(async (tx) => {
    const change = await beginChange(tx, query.round);
    const { round } = change;
    if (!belongsTo(round, query.gate)) throw notFound(`round of a gate named "${query.gate}" with the id`, round.id);
    const missing = round.calls.find((call) => !isOver(call) && !query.tools.includes(call.tool.name));
    if (missing) throw missingTool(round.id, missing.tool.name);
    const request = openRequestOf(round);
    if (request?.status === "waiting") announce(change, request, true);
    await change.save();
    return roundViewWithState(tx, round);
  });
}
