import type { Ledger } from "../../core/ledger.js";
import type { LedgerContext } from "../context.js";
import { beginChangeAsStored, changeRound } from "../round/change-round.js";
import type { RoundChange } from "../round/round-change.js";

export async function renew(context: LedgerContext, lease: Parameters<Ledger["renew"]>[0]): Promise<boolean> {
  let held = false;
  const extend = ({ round, now }: RoundChange): void => {
    const until = now + lease.leaseMs;
    const claimed = round.calls.find((call) => call.tokens.includes(lease.holder));
    if (claimed) {
      held = claimed.status === "running" && claimed.tokens.at(-1) === lease.holder;
      if (held) claimed.leaseUntil = until;
    } else if (round.waiter) {
      // Any waiter keeps an attached round alive. A round without ids has one caller at a time.
      held = !round.identity || round.waiter.id === lease.holder || round.waiter.until <= now;
      if (held) round.waiter = { id: lease.holder, until };
    }
  };
  await changeRound(context.store, lease.round, extend, beginChangeAsStored);
  return held;
}
