import { hasCode } from "../../core/errors.js";
import type { ThreadName } from "../../core/ledger.js";
import { appendEvents } from "../../store/events.js";
import { undeliveredRounds } from "../../store/find-rounds.js";
import { eraseThread, lockThread } from "../../store/threads.js";
import type { LedgerContext } from "../context.js";
import { beginChange } from "../round/change-round.js";
import { revokeGrants } from "../round/grants.js";
import { statusOf } from "../round/progress.js";
import { stopRound } from "../round/requests.js";

/** Erases a thread's rounds, requests and grants. Its audit events stay, and they never held a secret. */
export async function deleteThread({ store }: LedgerContext, name: ThreadName): Promise<void> {
  await store.write(async (tx) => {
    const threadId = await lockThread(tx, name);
    if (!threadId) return;
    for (const id of await undeliveredRounds(tx, { threadId })) {
      const change = await beginChange(tx, id);
      if (statusOf(change.round) === "pending") stopRound(change, { cause: "thread_deleted" });
      for (const call of change.round.calls.filter(({ status }) => status === "running")) {
        change.end(call, { cause: "interrupted", reason: "Its thread was deleted while it ran." });
      }
      await change.save();
    }
    await revokeGrants(tx, name);
    await appendEvents(tx, name, [{ type: "thread.deleted", rounds: await eraseThread(tx, threadId) }]);
  });
  // The thread is gone either way. If a reader is in the way, the log's old pages go at the next checkpoint.
  await store.purge().catch((error: unknown) => {
    if (!hasCode(error, "store_unavailable")) throw error;
  });
}
