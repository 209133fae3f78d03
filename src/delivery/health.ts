import type { DestinationHealth } from "../core/notice.js";
import { allDestinations } from "../store/outbox-destinations.js";
import { countOutbox } from "../store/outbox-notices.js";
import type { Store } from "../store/store.js";
import { isoTime } from "../text/duration.js";
import { isRecent } from "./lease.js";

/** Of every destination that the store knows, whichever server has it. */
export function destinationHealth(store: Store): Promise<DestinationHealth[]> {
  return store.read(async (tx) => {
    const counts = await countOutbox(tx);
    return (await allDestinations(tx)).map((record) => {
      const { name, disabled, seenAt, failures, lastFailure, abandoned, lastAbandonedAt } = record;
      const { waiting = 0, retrying = 0, oldestAt = tx.now } = counts.find((each) => each.destination === name) ?? {};
      const faults = record.listeners?.filter(({ at }) => isRecent(at, tx.now)).map(({ fault }) => fault) ?? [];
      return {
        name,
        disabled,
        disconnected: faults.every(Boolean) ? faults.at(-1) : undefined,
        served: isRecent(seenAt, tx.now),
        lastServedAt: isoTime(seenAt),
        waiting,
        retrying,
        oldestMs: Math.max(0, tx.now - oldestAt),
        failures,
        lastFailure: lastFailure && { ...lastFailure, at: isoTime(lastFailure.at) },
        abandoned,
        lastAbandonedAt: isoTime(lastAbandonedAt),
      };
    });
  });
}
