import type { Ledger, RoundView, Settlement } from "../../../core/ledger.js";
import { faultIn } from "./replies.js";

interface CallWatcher {
  /** Hears how the round stands after its submission and after each wait. */
  see(view: RoundView): void;
  /** A wait has ended in an approval, and the call is about to be claimed. */
  beforeClaim(): Promise<void>;
}

/** The ledger as one proxied call uses it. */
export function callLedger(ledger: Ledger, watcher: CallWatcher, answer: () => Parameters<typeof faultIn>[0]): Ledger {
  return {
    ...ledger,
    async submit(submission) {
      const view = await ledger.submit(submission);
      watcher.see(view);
      return view;
    },
    async wait(query, signal) {
      const view = await ledger.wait(query, signal);
      watcher.see(view);
      if (view.claimable.length > 0 && !signal?.aborted) await watcher.beforeClaim();
      return view;
    },
    settle(settlement) {
      // A server's error is a failure, but its whole reply is kept as the output, for a replay to give back.
      const reason = settlement.ending.cause === "returned" ? faultIn(answer()) : undefined;
      const ending: Settlement["ending"] = { ...settlement.ending, cause: "threw", reason };
      return ledger.settle(reason === undefined ? settlement : { ...settlement, ending });
    },
  };
}
