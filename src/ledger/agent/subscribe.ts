import type { AuditEvent } from "../../core/events.js";
import type { Subscription } from "../../core/ledger.js";
import type { LedgerContext } from "../context.js";
import { SWEEP_EVERY_MS, sweep } from "../round/change-round.js";

export function subscribe(context: LedgerContext, gate: string, listener: (event: AuditEvent) => void): Subscription {
  const { feed, store } = context;
  const subscription = feed.subscribe(undefined, (stored) => {
    if (stored.gate === gate || stored.gate === null) listener(stored.event);
  });
  // An expiry is an event only once somebody has noticed it. A sweep that fails is made again.
  const timer = setInterval(() => void sweep(store).catch(() => {}), SWEEP_EVERY_MS).unref();
  return {
    catchUp: () => feed.catchUp(),
    stop: () => {
      clearInterval(timer);
      subscription.stop();
    },
  };
}
