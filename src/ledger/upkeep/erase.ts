// Erases all that the store holds of one owner. It goes a thread at a time, so after a failure it is simply run again.
import { HoldpointError } from "../../core/errors.js";
import { newId, shortId } from "../../core/ids.js";
import type { Erased, ThreadName } from "../../core/ledger.js";
import { appendSystemEvent } from "../../store/events.js";
import { eraseNoticesOf } from "../../store/outbox-notices.js";
import { allPauses, lockPause, savePause } from "../../store/pauses.js";
import { eraseEventsOf, eraseUsedKeysOf, threadsOf } from "../../store/pruning.js";
import { roundsWithUnsettledCalls } from "../../store/rounds.js";
import type { Session, Store, Transaction } from "../../store/store.js";
import { lockThread } from "../../store/threads.js";
import { dropThread, purgeUnlessBusy } from "../agent/threads.js";
import { decodeEach, sweep } from "../storage/rounds.js";
import { eraseUnusedShared } from "./unused.js";

const MAX_NAMED = 5;

/** A call that runs, or whose outcome is unknown, may have had its effect, and the store has the only record of it. */
async function requireAllSettled(session: Session, scope: { owner: string; thread?: string }): Promise<void> {
  const calls: { call: string; tool: string; status: string }[] = [];
  for await (const { state } of decodeEach(session, await roundsWithUnsettledCalls(session, scope))) {
    for (const { id, tool, phase } of state.calls) {
      if (["running", "unknown"].includes(phase.status))
        calls.push({ call: id, tool: tool.name, status: phase.status });
    }
  }
  if (calls.length === 0) return;
  const named = calls.slice(0, MAX_NAMED).map(({ call, tool, status }) => `${tool} ${shortId(call)} is ${status}`);
  const more = calls.length > MAX_NAMED ? `, and ${calls.length - MAX_NAMED} more` : "";
  const hint = "Let a running call end, and resolve an unknown one. Then erase again.";
  const message = `This owner cannot be erased yet: ${named.join(", ")}${more}. ${hint}`;
  throw new HoldpointError("round_conflict", message, { details: { calls } });
}

function eraseThreadOf(store: Store, name: ThreadName): ReturnType<typeof dropThread> {
  return store.write(async (tx) => {
    await lockThread(tx, name);
    await requireAllSettled(tx, name);
    return dropThread(tx, name);
  });
}

/** The pauses themselves stay, since an erasure must not set a stopped agent going. */
async function eraseReasonsOfPauses(tx: Transaction, owner: string): Promise<void> {
  for (const scope of await allPauses(tx)) {
    const pause = scope.owner === owner && (await lockPause(tx, scope));
    if (pause) await savePause(tx, { ...pause, reason: undefined });
  }
}

export async function erase(store: Store, owner: string, by?: string): Promise<Erased> {
  await sweep(store);
  await requireAllSettled(store, { owner });
  const erased: Erased = { erasure: shortId(newId()), threads: 0, rounds: 0, events: 0, cancelled: [] };
  for (const thread of await threadsOf(store, owner)) {
    const { rounds, cancelled } = await eraseThreadOf(store, { owner, thread });
    erased.threads += 1;
    erased.rounds += rounds;
    erased.cancelled.push(...cancelled);
  }
  // A tool's definition can be made for one person, as a schema that lists their accounts is.
  await eraseUnusedShared(store);
  erased.events = await eraseEventsOf(store, erased.erasure, owner);
  await store.write(async (tx) => {
    await eraseUsedKeysOf(tx, owner);
    await eraseNoticesOf(tx, owner);
    await eraseReasonsOfPauses(tx, owner);
    const { erasure, threads, rounds, events } = erased;
    await appendSystemEvent(tx, { type: "owner.erased", erasure, by, threads, rounds, events });
  });
  await purgeUnlessBusy(store, { thorough: true });
  return erased;
}
