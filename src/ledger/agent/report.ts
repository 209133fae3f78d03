import type { HostReport } from "../../core/ledger.js";
import { roundsAwaitingReport } from "../../store/find-rounds.js";
import { lockThread } from "../../store/threads.js";
import type { LedgerContext } from "../context.js";
import { beginChange } from "../round/change-round.js";
import { scrubReason } from "../round/scrub.js";

/** Records how a call that a host ran has ended. Only a released call can be ended so, and only once. */
export function report({ store }: LedgerContext, { callId, ending, ...thread }: HostReport): Promise<boolean> {
  // If the work is run again after its commit, it must not end a second call that has the same id.
  let ended: string | undefined;
  return store.write(async (tx) => {
    const threadId = await lockThread(tx, thread);
    for (const id of threadId ? await roundsAwaitingReport(tx, threadId, callId) : []) {
      const change = await beginChange(tx, id);
      const call = change.round.calls.find((each) => each.status === "released" && each.callId === callId);
      if (!call || call.id !== (ended ?? call.id)) continue;
      ended = call.id;
      change.end(call, { ...ending, reason: ending.reason && scrubReason(ending.reason, call) });
      await change.save();
      return true;
    }
    return ended !== undefined;
  });
}
