import { hasCode } from "../core/errors.js";
import type { Ledger, RoundView } from "../core/ledger.js";
import { repeat, sleep } from "../runtime/signals.js";

/** A tool that is done sooner costs no watching. */
const WATCH_AFTER_MS = 50;

type Lease = Parameters<Ledger["renew"]>[0];

/** A time on both clocks: one stands still while the machine sleeps, and the other can be set back. */
export interface Moment {
  wall: number;
  monotonic: number;
}

export function moment(): Moment {
  return { wall: Date.now(), monotonic: performance.now() };
}

/**
 * Whether a claim that was asked for at that moment still holds. If the answer was slow, or this process was frozen,
 * the call may have been given up as unknown and even run by another, so the ledger is asked again.
 */
export async function isClaimStillHeld(ledger: Ledger, lease: Lease, askedAt: Moment): Promise<boolean> {
  const now = moment();
  if (Math.max(now.wall - askedAt.wall, now.monotonic - askedAt.monotonic) < lease.leaseMs / 2) return true;
  return ledger.renew(lease);
}

/**
 * Renews a lease until `done` aborts. A renewal that fails is tried again, since two more fit in the lease. `ageMs` is
 * how much of the lease has gone already.
 */
export function keepLease(
  ledger: Ledger,
  lease: Lease,
  done: AbortSignal,
  { ageMs = 0, onLost }: { ageMs?: number; onLost?(): void } = {},
): Promise<void> {
  const everyMs = lease.leaseMs / 3;
  const renew = async (): Promise<void> => {
    const held = await ledger.renew(lease).catch((error: unknown) => !hasCode(error, "not_found"));
    if (!held && !done.aborted) onLost?.();
  };
  return repeat(everyMs, done, renew, everyMs - ageMs);
}

/** Calls `onStop` if the round is cancelled, aborted or deleted, in any process, before `done` aborts. */
async function watchForStop(ledger: Ledger, from: RoundView, done: AbortSignal, onStop: () => void): Promise<void> {
  for (let { version } = from; !done.aborted; await sleep(WATCH_AFTER_MS, done)) {
    try {
      const round = await ledger.wait({ round: from.id, version, waitMs: Infinity }, done);
      if (round.stopped && !done.aborted) return onStop();
      version = round.version;
    } catch (error) {
      if (hasCode(error, "not_found") && !done.aborted) return onStop();
    }
  }
}

/** While a tool runs, keeps its claim and says if it should stop. Returns the function to call when it has ended. */
export function watchClaim(ledger: Ledger, round: RoundView, lease: Lease, stop: (why: string) => void): () => void {
  const started = performance.now();
  let done: AbortController | undefined;
  const watch = (): void => {
    done = new AbortController();
    const onLost = (): void => stop("The claim was lost.");
    void keepLease(ledger, lease, done.signal, { ageMs: performance.now() - started, onLost });
    void watchForStop(ledger, round, done.signal, () => stop("The round was stopped."));
  };
  const timer = setTimeout(watch, Math.min(WATCH_AFTER_MS, lease.leaseMs / 3));
  return () => {
    clearTimeout(timer);
    done?.abort();
  };
}
