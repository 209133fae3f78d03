import { hasCode } from "../core/errors.js";
import type { Ledger, RoundView } from "../core/ledger.js";
import { pause } from "../core/pause.js";

/** A tool that is done sooner costs no watching. */
const WATCH_AFTER_MS = 50;

/** Renews a lease until `done` aborts. A renewal that fails is tried again, since two more fit in the lease. */
export async function keepLease(
  ledger: Ledger,
  lease: Parameters<Ledger["renew"]>[0],
  done: AbortSignal,
  onLost: () => void = () => {},
): Promise<void> {
  for (await pause(lease.leaseMs / 3, done); !done.aborted; await pause(lease.leaseMs / 3, done)) {
    const held = await ledger.renew(lease).catch((error: unknown) => !hasCode(error, "not_found"));
    if (!held && !done.aborted) onLost();
  }
}

/** Calls `onStop` if the round is cancelled, aborted or deleted, in any process, before `done` aborts. */
export async function watchForStop(
  ledger: Ledger,
  from: RoundView,
  done: AbortSignal,
  onStop: () => void,
): Promise<void> {
  let { version } = from;
  for (await pause(WATCH_AFTER_MS, done); !done.aborted; await pause(WATCH_AFTER_MS, done)) {
    try {
      const round = await ledger.wait({ round: from.id, version, waitMs: Infinity }, done);
      if (round.stopped && !done.aborted) return onStop();
      version = round.version;
    } catch (error) {
      if (hasCode(error, "not_found") && !done.aborted) return onStop();
    }
  }
}
