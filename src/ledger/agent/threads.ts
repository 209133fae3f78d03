// The two operations that span a thread's rounds. Each locks the thread, so that no round is added or changed meanwhile.
import { hasCode } from "../../core/errors.js";
import type { Erased, Ledger, ThreadName } from "../../core/ledger.js";
import { appendEvent } from "../../store/events.js";
import { undeliveredRounds } from "../../store/rounds.js";
import type { Store, Transaction } from "../../store/store.js";
import { eraseThread, forgetUsedKeys, lockOrCreateThread, lockThread, markRunCancelled } from "../../store/threads.js";
import type { LedgerContext } from "../context.js";
import { revokeGrants } from "../inbox/grants.js";
import { openRequestOf, statusOf } from "../machine/state.js";
import { changeRound, decodeEach } from "../storage/rounds.js";

/** Stops the rounds of a run and of its children. They refuse new ones, in any process and after a restart. */
export function cancelRun({ store }: LedgerContext, target: Parameters<Ledger["cancelRun"]>[0]): Promise<void> {
  const { run, reason } = target;
  return store.write(async (tx) => {
    const threadId = await lockOrCreateThread(tx, target);
    if (!(await markRunCancelled(tx, threadId, run))) return;
    await appendEvent(tx, target, { type: "run.cancelled", run, reason });
    for await (const stored of decodeEach(tx, await undeliveredRounds(tx, { threadId, run }))) {
      if (stored.state.runIds.includes(run)) await changeRound(tx, stored, { type: "cancel", reason });
    }
  });
}

/** Cancels what is open in a thread, and erases its rounds, requests and grants. */
export async function dropThread(tx: Transaction, name: ThreadName): Promise<Pick<Erased, "rounds" | "cancelled">> {
  const threadId = await lockThread(tx, name);
  await forgetUsedKeys(tx, name);
  const cancelled: Erased["cancelled"] = [];
  if (!threadId) return { rounds: 0, cancelled };
  for await (const stored of decodeEach(tx, await undeliveredRounds(tx, { threadId }))) {
    const { state } = stored;
    if (statusOf(state) === "pending") cancelled.push({ round: state.id, request: openRequestOf(state)?.id });
    await changeRound(tx, stored, { type: "threadDeleted" });
  }
  await revokeGrants(tx, name);
  const rounds = await eraseThread(tx, threadId);
  await appendEvent(tx, name, { type: "thread.deleted", rounds });
  return { rounds, cancelled };
}

/** Purges deleted rows from SQLite's log. If a reader blocks that, they go at the next checkpoint. */
export async function purgeUnlessBusy(store: Store, options?: { thorough: boolean }): Promise<void> {
  await store.purge(options).catch((error: unknown) => {
    if (!hasCode(error, "store_unavailable")) throw error;
  });
}

/** The thread's audit events stay, and they never held a secret. */
export async function deleteThread({ store }: LedgerContext, name: ThreadName): Promise<void> {
  await store.write((tx) => dropThread(tx, name));
  await purgeUnlessBusy(store);
}
