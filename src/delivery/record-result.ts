// What the end of an attempt does to its notice and to its destination, whose lock the caller holds.
import type { Delivery } from "../core/notice.js";
import type { DestinationRecord } from "../store/outbox-destinations.js";
import {
  hastenNotices,
  holdsLease,
  type LeasedNotice,
  putBack,
  removeNotice,
  saveMemo,
} from "../store/outbox-notices.js";
import type { Transaction } from "../store/store.js";

const SECOND = 1000;

/** Within a quarter either way, so that what failed together does not come back together. */
function jittered(ms: number): number {
  return Math.round(ms * (0.75 + Math.random() / 2));
}

/** After a notice's nth failure: 1 s, 3 s, 9 s and so on, up to an hour. */
export function retryInMs(failures: number): number {
  return jittered(Math.min(SECOND * 3 ** (failures - 1), 3600 * SECOND));
}

/** The nth pause of a destination that is down: 1 s, 2 s, 4 s and so on, up to a minute. */
export function restMs(rests: number): number {
  return jittered(Math.min(SECOND * 2 ** (rests - 1), 60 * SECOND));
}

/**
 * A destination is down once this many different notices have failed in a row: one may be refused for its content alone.
 * The stored record counts them in `strikes`, and its back-offs in `rests` and `restUntil`.
 */
const FAILURES_UNTIL_DOWN = 5;
const MAX_RETRY_AFTER_MS = 86_400_000;

export interface Attempt {
  notice: LeasedNotice;
  /** `interrupted`: we stopped it or the store was unreachable, so it is no fault of the destination's. */
  result: Delivery | { status: "interrupted" };
}

export function isDown({ strikes }: DestinationRecord): boolean {
  return strikes >= FAILURES_UNTIL_DOWN;
}

export function clearStrikes(destination: DestinationRecord): void {
  Object.assign(destination, { strikes: 0, rests: 0, restUntil: 0 });
}

function holdOff(destination: DestinationRecord, time: number): void {
  destination.notBefore = Math.max(destination.notBefore, Math.ceil(time));
}

export async function recordResult(
  tx: Transaction,
  destination: DestinationRecord,
  { notice, result }: Attempt,
  spacingMs: number,
): Promise<void> {
  if (!(await holdsLease(tx, notice))) return;
  // It uses none of the destination's rate, and says nothing of whether that is up.
  if (result.status === "skipped") return removeNotice(tx, notice);
  if (spacingMs > 0) holdOff(destination, tx.now + spacingMs);
  if (result.status === "interrupted") return putBack(tx, { ...notice, dueAt: tx.now });
  if (result.status === "sent") {
    if (result.memo && notice.event.request) await saveMemo(tx, notice, notice.event.request, result.memo);
    await removeNotice(tx, notice);
    if (isDown(destination)) await hastenNotices(tx, destination.name);
    return clearStrikes(destination);
  }

  const attempts = notice.attempts + 1;
  await putBack(tx, { ...notice, attempts, dueAt: tx.now + retryInMs(attempts) });
  destination.failures += 1;
  destination.lastFailure = { at: tx.now, cause: result.cause };
  if (attempts === 1) destination.strikes += 1;
  if (isDown(destination) && destination.restUntil <= tx.now) {
    destination.rests += 1;
    destination.restUntil = tx.now + restMs(destination.rests);
  }
  if (result.status === "gone") destination.disabled = true;
  else if (result.afterMs) holdOff(destination, tx.now + Math.min(result.afterMs, MAX_RETRY_AFTER_MS));
}
