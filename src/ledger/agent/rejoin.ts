// Callers without ids time out and retry. A retry takes over its earlier call, but two at once are two calls.
import { keyedDigest } from "../../core/fingerprint.js";
import type { Submission } from "../../core/ledger.js";
import { undeliveredRounds } from "../../store/find-rounds.js";
import type { Transaction } from "../../store/store.js";
import { beginChange } from "../round/change-round.js";
import type { RoundChange } from "../round/round-change.js";
import { asSubmitted } from "./reattach.js";

/** A renewal that arrives this soon after the retry may have been sent before its caller went. */
const IN_FLIGHT_MS = 250;

/** By round, when this caller first saw it, and its waiter's lease about then. */
export type SeenLeases = Map<string, { since: number; lease: string }>;

export function identityOf({ gate, calls, run }: Submission, storeKey: string): string {
  const content = calls.map((call) => [call.tool.name.toWellFormed(), asSubmitted(call)]);
  const modes = run.lineage.map((link) => link.mode ?? null);
  return keyedDigest([gate, content, run.cwd, run.permissions, modes, run.unattended], storeKey);
}

/**
 * An identical round whose caller has gone. A lease that has not run out proves nothing, since its holder may
 * have been killed a moment ago: the answer is "undecided" until it is either renewed or over.
 */
export async function findOrphan(
  tx: Transaction,
  filter: { threadId: string; identity: string },
  caller: { operation: string; seen: SeenLeases },
): Promise<RoundChange | "undecided" | undefined> {
  let undecided = false;
  for (const id of await undeliveredRounds(tx, filter)) {
    const change = await beginChange(tx, id);
    const { waiter } = change.round;
    if (!waiter || waiter.until <= tx.now || waiter.id === caller.operation) return change;
    const lease = `${waiter.id} ${waiter.until}`;
    const { since } = caller.seen.get(id) ?? { since: tx.now };
    if (tx.now - since < IN_FLIGHT_MS) caller.seen.set(id, { since, lease });
    undecided ||= caller.seen.get(id)?.lease === lease;
  }
  return undecided ? "undecided" : undefined;
}
