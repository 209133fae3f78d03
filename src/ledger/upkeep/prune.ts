import { hasCode } from "../../core/errors.js";
import { eraseEvents, eraseRound, isQuiet, quietRounds } from "../../store/pruning.js";
import type { RoundRecord } from "../../store/records.js";
import type { Store, Transaction } from "../../store/store.js";
import { beginChangeAsStored, sweep } from "../round/change-round.js";
import { statusOf } from "../round/progress.js";

// In short transactions, so that agents at work are not kept waiting.
const ROUNDS_AT_ONCE = 100;
const EVENTS_AT_ONCE = 2000;

interface Pruning {
  olderThanMs: number;
  /** Also erase the old part of the audit trail. */
  audit?: boolean;
}

export interface Pruned {
  rounds: number;
  events: number;
  /** Old rounds that stay because they are not finished. */
  kept: number;
}

/** An unknown outcome is still somebody's to resolve. */
function isFinished(round: RoundRecord): boolean {
  return statusOf(round) !== "pending" && round.calls.every((call) => call.status !== "unknown");
}

async function pruneRound(tx: Transaction, id: string, time: number): Promise<"rounds" | "kept" | undefined> {
  const { round } = await beginChangeAsStored(tx, id);
  if (!isFinished(round)) return "kept";
  if (!(await isQuiet(tx, id, time))) return undefined;
  await eraseRound(tx, round);
  return "rounds";
}

function unlessGone(error: unknown): undefined {
  if (!hasCode(error, "not_found")) throw error;
}

/** Erases the finished rounds that have not changed for so long. */
export async function prune(store: Store, { olderThanMs, audit }: Pruning): Promise<Pruned> {
  const time = await store.read(async (tx) => tx.now - olderThanMs);
  await sweep(store);
  const pruned: Pruned = { rounds: 0, events: 0, kept: 0 };
  for (let seq: number | undefined = 0; seq !== undefined; ) {
    const from = { time, seq, limit: ROUNDS_AT_ONCE };
    const page: { id: string; seq: number }[] = await store.read((tx) => quietRounds(tx, from));
    const fates = page.map(({ id }) => store.write((tx) => pruneRound(tx, id, time)).catch(unlessGone));
    for (const fate of await Promise.all(fates)) if (fate) pruned[fate] += 1;
    seq = page.at(-1)?.seq;
  }
  for (let seq = 0; audit; ) {
    const erased = await store.write((tx) => eraseEvents(tx, { time, seq, limit: EVENTS_AT_ONCE }));
    pruned.events += erased.length;
    if (erased.length < EVENTS_AT_ONCE) break;
    seq = Math.max(...erased);
  }
  return pruned;
}
