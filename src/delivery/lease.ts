// A worker's transactions on the outbox: it leases the notices that are due, and renews the leases while it sends.
import { newId } from "../core/ids.js";
import type { Destination } from "../core/notice.js";
import {
  type DestinationRecord,
  type Listener,
  loadDestination,
  lockOrCreateDestination,
  saveDestination,
} from "../store/outbox-destinations.js";
import {
  firstInLine,
  hastenNotices,
  holdsLease,
  type LeasedNotice,
  leasedUntil,
  leaseNotice,
  type NoticeRecord,
} from "../store/outbox-notices.js";
import type { Store, Transaction } from "../store/store.js";
import { type Attempt, clearStrikes, isDown, recordResult } from "./record-result.js";

/** How often an idle server tells the store that it still has the destination. */
export const SEEN_EVERY_MS = 60_000;

/** Whether a server that last wrote at that time counts as running. */
export function isRecent(time: number, now: number): boolean {
  return now - time < 3 * SEEN_EVERY_MS;
}

interface WorkerState {
  ended: readonly Attempt[];
  /** Still being sent, so their leases are renewed. */
  running: readonly LeasedNotice[];
  /** How many more this server can take. */
  room: number;
  leaseMs: number;
  /** The state of this server's connection, for a destination through which people answer. */
  listener?: Listener;
  /** The server is stopping. */
  last: boolean;
}

interface SyncResult {
  claimed: LeasedNotice[];
  /** Those of `running` that another server has taken over. */
  lost: LeasedNotice[];
}

/** Called as a server starts. Its operator may have fixed something, so every back-off ends at once. */
export function register(store: Store, { name, events }: Destination): Promise<void> {
  return store.write(async (tx) => {
    const record = await lockOrCreateDestination(tx, { name, events });
    clearStrikes(record);
    await saveDestination(tx, { ...record, events, seenAt: tx.now, disabled: false });
    await hastenNotices(tx, name);
  });
}

/** What may be sent now or, if nothing, when something may. */
async function findDue(
  tx: Transaction,
  record: DestinationRecord,
  { spacingMs }: Destination,
  room: number,
): Promise<{ due: NoticeRecord[]; at: number }> {
  if (record.disabled || room === 0) return { due: [], at: Infinity };
  // A destination that is down gets one attempt after each back-off, however long its backlog.
  const singly = Boolean(spacingMs) || isDown(record);
  const openAt = Math.max(record.notBefore, record.restUntil, singly ? await leasedUntil(tx, record.name) : 0);
  if (openAt > tx.now) return { due: [], at: openAt };
  const first = await firstInLine(tx, record.name, singly ? 1 : room);
  return { due: first.filter(({ dueAt }) => dueAt <= tx.now), at: first[0]?.dueAt ?? Infinity };
}

/** Only reads, so that a server with nothing to send takes no lock. */
export function nextDueInMs(store: Store, destination: Destination): Promise<number> {
  return store.read(async (tx) => {
    const record = await loadDestination(tx, destination.name);
    return record ? (await findDue(tx, record, destination, 1)).at - tx.now : 0;
  });
}

function noteListener(record: DestinationRecord, { listener, last }: WorkerState, now: number): void {
  if (!listener) return;
  const others = record.listeners?.filter(({ id, at }) => id !== listener.id && isRecent(at, now)) ?? [];
  record.listeners = last ? others : [...others, { ...listener, at: now }];
}

/** Records results, renews leases and takes new ones. One transaction, so that a worker needs only one connection. */
export function syncLeases(store: Store, destination: Destination, state: WorkerState): Promise<SyncResult> {
  return store.write(async (tx) => {
    const record = await lockOrCreateDestination(tx, destination);
    for (const attempt of state.ended) await recordResult(tx, record, attempt, destination.spacingMs ?? 0);
    const lost: LeasedNotice[] = [];
    for (const notice of state.running) {
      if (await holdsLease(tx, notice)) await leaseNotice(tx, notice, tx.now + state.leaseMs);
      else lost.push(notice);
    }
    const { due } = await findDue(tx, record, destination, state.room);
    const claimed = due.map((notice) => ({ ...notice, lease: newId() }));
    for (const notice of claimed) await leaseNotice(tx, notice, tx.now + state.leaseMs);
    noteListener(record, state, tx.now);
    await saveDestination(tx, { ...record, seenAt: tx.now });
    return { claimed, lost };
  });
}
