import { notFound } from "../../core/errors.js";
import type { Ledger, RoundView } from "../../core/ledger.js";
import { missingTool } from "../../core/tool.js";
import { extend } from "../../runtime/extend.js";
import { recentTurns, resumableRounds } from "../../store/rounds.js";
import type { Store } from "../../store/store.js";
import type { LedgerContext } from "../context.js";
import { isOver, type RoundState } from "../machine/state.js";
import { fillPage, PAGE_CHARACTERS } from "../page.js";
import { loadCheckpoint } from "../storage/attachments.js";
import { decode } from "../storage/encoding.js";
import { changeRound, ignoreNotFound, sweep } from "../storage/rounds.js";
import { roundView } from "../views/round-view.js";
import { changeOwnRound } from "./ownership.js";

const PAGE_ROUNDS = 100;

async function viewWithState(store: Store, round: RoundState): Promise<RoundView> {
  return extend(roundView(round), { state: await loadCheckpoint(store, round) });
}

/** A page of the rounds whose results no caller has had, oldest first. Pass `next` as `after` to go on. */
export async function resumablePage(
  { store }: LedgerContext,
  { gate, owner, after }: { gate: string; owner?: string; after?: string },
): Promise<{ rounds: RoundView[]; next?: string }> {
  if (after === undefined) await sweep(store);
  const { rows, now } = await resumableRounds(store, {
    gate,
    owner,
    after: Number(after ?? 0),
    limit: PAGE_ROUNDS + 1,
  });
  const { items, last } = await fillPage(rows, { limit: PAGE_ROUNDS, characters: PAGE_CHARACTERS }, async (row) => {
    const stored = await decode(store, row, now);
    return stored && viewWithState(store, stored.state);
  });
  return { rounds: items, next: last && String(last.seq) };
}

export async function resumable(context: LedgerContext, gate: string): Promise<RoundView[]> {
  const all: RoundView[] = [];
  let after: string | undefined;
  do {
    const { rounds, next } = await resumablePage(context, { gate, after });
    all.push(...rounds);
    after = next;
  } while (after !== undefined);
  return all;
}

/** One page of them. Where that leaves some out, they are the oldest of those whose results a caller has had. */
export async function turns({ store }: LedgerContext, query: Parameters<Ledger["turns"]>[0]): Promise<RoundView[]> {
  const { rows, now } = await recentTurns(store, query, PAGE_ROUNDS);
  const { items } = await fillPage(rows, { characters: PAGE_CHARACTERS }, async (row) => {
    const stored = await decode(store, row, now);
    const isDue = stored && (row.due_at ?? Infinity) <= now;
    const round = isDue ? await changeRound(store, stored, { type: "tick" }).catch(ignoreNotFound) : stored?.state;
    return round && { seq: row.seq, view: roundView(round) };
  });
  return items.sort((a, b) => a.seq - b.seq).map(({ view }) => view);
}

export async function resume(context: LedgerContext, query: Parameters<Ledger["resume"]>[0]): Promise<RoundView> {
  const { round: id, gate, tools } = query;
  // First, since a call that has expired needs no tool.
  const round = await changeOwnRound(context, { round: id }, { type: "tick" });
  // A round without ids runs only for a caller who comes back for it.
  if (round.gate !== gate || round.identity) throw notFound(`round of a gate named "${gate}" with the id`, id);
  const missing = round.calls.find((call) => !isOver(call) && !tools.includes(call.tool.name));
  if (missing) throw missingTool(id, missing.tool.name);
  return viewWithState(context.store, await changeOwnRound(context, { round: id }, { type: "remind" }));
}
