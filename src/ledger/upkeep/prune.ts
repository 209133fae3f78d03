import { newId, shortId } from "../../core/ids.js";
import { eraseExpiredTotals } from "../../store/budgets.js";
import { appendSystemEvent } from "../../store/events.js";
import {
  eraseEventsBefore,
  eraseExpiredGrants,
  eraseRound,
  isUnchangedSince,
  roundsUnchangedSince,
} from "../../store/pruning.js";
import type { Store, Transaction } from "../../store/store.js";
import { lockThreadWithId } from "../../store/threads.js";
import { isoTime } from "../../text/duration.js";
import { type RoundState, statusOf } from "../machine/state.js";
import { findRound, sweep } from "../storage/rounds.js";
import { eraseUnused } from "./unused.js";

// In short transactions, so that agents at work are not kept waiting.
const ROUNDS_AT_ONCE = 100;

interface Pruning {
  olderThanMs: number;
  /** Also erase the old part of the audit trail. */
  audit?: boolean;
  /** Who prunes, for the audit trail. */
  by: string;
  /** Ends it early, with a record of what it did. */
  signal?: AbortSignal;
}

export interface Pruned {
  rounds: number;
  events: number;
  /** Old rounds that stay because they are not finished. */
  kept: number;
}

/** An unknown outcome is still somebody's to resolve. */
function isFinished(round: RoundState): boolean {
  return statusOf(round) !== "pending" && round.calls.every((call) => call.phase.status !== "unknown");
}

type OldRound = Awaited<ReturnType<typeof roundsUnchangedSince>>[number];

async function pruneRound(
  tx: Transaction,
  { id, thread_id }: OldRound,
  time: number,
): Promise<"rounds" | "kept" | undefined> {
  await lockThreadWithId(tx, thread_id);
  const round = (await findRound(tx, id))?.state;
  if (round && !isFinished(round)) return "kept";
  if (!round || !(await isUnchangedSince(tx, id, time))) return undefined;
  await eraseRound(tx, id, round.run, round.key);
  return "rounds";
}

/** Erases the finished rounds that have not changed for so long, and whatever only they needed. */
export async function prune(store: Store, { olderThanMs, audit, by, signal }: Pruning): Promise<Pruned> {
  const time = await store.read(async (tx) => tx.now - olderThanMs);
  await sweep(store);
  const pruned: Pruned = { rounds: 0, events: 0, kept: 0 };
  for (let seq: number | undefined = 0; seq !== undefined && !signal?.aborted; ) {
    const from = { time, seq, limit: ROUNDS_AT_ONCE };
    const page: OldRound[] = await store.read((tx) => roundsUnchangedSince(tx, from));
    const outcomes = page.map((round) => store.write((tx) => pruneRound(tx, round, time)));
    for (const outcome of await Promise.all(outcomes)) if (outcome) pruned[outcome] += 1;
    seq = page.at(-1)?.seq;
  }
  await store.write(eraseExpiredGrants);
  await store.write(eraseExpiredTotals);
  await eraseUnused(store, time, signal);
  const erasure = shortId(newId());
  if (audit) pruned.events = await eraseEventsBefore(store, erasure, time, signal);
  const { rounds, events } = pruned;
  if (rounds + events > 0) {
    const event = { type: "store.pruned", erasure, by, before: isoTime(time), rounds, events } as const;
    await store.write((tx) => appendSystemEvent(tx, event));
  }
  return pruned;
}
