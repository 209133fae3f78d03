import { hasCode, notFound } from "../../core/errors.js";
import { isName } from "../../core/names.js";
import { overdueRounds } from "../../store/find-rounds.js";
import type { RoundRecord } from "../../store/records.js";
import { loadRound } from "../../store/rounds.js";
import type { Store, Transaction } from "../../store/store.js";
import { lockThreadOfRound } from "../../store/threads.js";
import { applyDeadlines } from "./deadlines.js";
import { dueAt } from "./progress.js";
import { RoundChange } from "./round-change.js";

export async function requireRound(tx: Transaction, id: string): Promise<RoundRecord> {
  const round = isName(id) ? await loadRound(tx, id) : undefined;
  if (!round) throw notFound("round", id);
  return round;
}

/** Locks and loads a round as it was stored. For a lease's own holder, whose word outranks a deadline not yet noticed. */
export async function beginChangeAsStored(tx: Transaction, id: string): Promise<RoundChange> {
  if (!isName(id) || !(await lockThreadOfRound(tx, id))) throw notFound("round", id);
  return new RoundChange(tx, await requireRound(tx, id));
}

/** Locks and loads a round, with what time has made due already done. */
export async function beginChange(tx: Transaction, id: string): Promise<RoundChange> {
  const change = await beginChangeAsStored(tx, id);
  applyDeadlines(change);
  return change;
}

/** One transaction: lock, load, change, save with the events. Gives the round as it was committed. */
export function changeRound(
  store: Store,
  id: string,
  apply: (change: RoundChange) => void | Promise<void>,
  begin: typeof beginChange = beginChange,
): Promise<RoundRecord> {
  return store.write(async (tx) => {
    const change = await begin(tx, id);
    await apply(change);
    await change.save();
    return change.round;
  });
}

/** The round as it is now, and the time until a deadline next changes it. Writes only if one has passed. */
export async function readRound(store: Store, id: string): Promise<{ round: RoundRecord; dueInMs: number }> {
  for (;;) {
    const { round, now } = await store.read(async (tx) => ({ round: await requireRound(tx, id), now: tx.now }));
    const dueInMs = (dueAt(round) ?? Infinity) - now;
    if (dueInMs > 0) return { round, dueInMs };
    await changeRound(store, id, () => {});
  }
}

/** How often whoever follows events looks for deadlines that have passed. */
export const SWEEP_EVERY_MS = 1000;
/** So that a backlog does not keep renewals and claims waiting behind it. */
const SWEPT_AT_ONCE = 64;

/** Notices every deadline and dead lease in the store. Whoever looks at the store does this first. */
export async function sweep(store: Store): Promise<void> {
  const overdue = await store.read(overdueRounds);
  const sweepOne = (id: string): Promise<unknown> =>
    changeRound(store, id, () => {}).catch((error: unknown) => {
      if (!hasCode(error, "not_found")) throw error;
    });
  for (let start = 0; start < overdue.length; start += SWEPT_AT_ONCE) {
    await Promise.all(overdue.slice(start, start + SWEPT_AT_ONCE).map(sweepOne));
  }
}
