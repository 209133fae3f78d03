import type { RoundView } from "../core/ledger.js";
import type { Caller } from "./attempt.js";
import { Attendance } from "./attendance.js";
import type { GateParts } from "./parts.js";

/** `waitMs: 0` means "don't wait for a person". Code that answers quickly is still heard. */
const REVIEW_GRACE_MS = 2000;

/** What a caller wants of a round. */
export interface Pursuit {
  isReached(view: RoundView): boolean;
  /** Whether this caller puts the open card to a person's approver. */
  attends(view: RoundView): boolean;
  /** Does whatever can be done now, and gives the newest view. */
  work(view: RoundView): Promise<RoundView>;
  /** How long to sleep now, if nothing happens. None left ends the pursuit. */
  sleepMs(view: RoundView, elapsed: { sinceStartMs: number; sinceChangeMs: number }): number;
}

export function patienceFor({ request }: RoundView, waitMs: number): number {
  return request?.status === "reviewing" ? Math.max(waitMs, REVIEW_GRACE_MS) : waitMs;
}

/** Works on a round and waits for it, in turn. `at` always has the newest view, even when this throws. */
export async function pursue(
  { ledger, attend }: GateParts,
  caller: Caller,
  at: { view: RoundView },
  pursuit: Pursuit,
): Promise<void> {
  const attendance = new Attendance(attend);
  const started = performance.now();
  let changed = started;
  try {
    while (!caller.leaving.aborted && !pursuit.isReached(at.view)) {
      const { id, version, request } = at.view;
      await attendance.follow(pursuit.attends(at.view) ? request : undefined);
      at.view = await pursuit.work(at.view);
      if (at.view.version <= version) {
        const now = performance.now();
        const waitMs = pursuit.sleepMs(at.view, { sinceStartMs: now - started, sinceChangeMs: now - changed });
        if (waitMs <= 0) break;
        at.view = await ledger.wait({ round: id, version, waitMs }, caller.leaving);
      }
      if (at.view.version > version) changed = performance.now();
    }
  } finally {
    await attendance.follow(undefined);
  }
  if (caller.signal?.aborted && at.view.status === "pending") at.view = await ledger.cancelRound(at.view.id);
}
