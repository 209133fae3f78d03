import type { Approver } from "../../core/approver.js";
import { describeError } from "../../core/errors.js";
import { following, pause } from "../../core/pause.js";
import type { RequestRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { embeddedInbox } from "../inbox/embedded-inbox.js";
import { beginChangeAsStored, changeRound } from "../round/change-round.js";
import { requestOf } from "../round/progress.js";
import { passToPerson } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";
import { scrubReason } from "../round/scrub.js";
import { ask, nameOf } from "./ask.js";

export interface Review {
  round: string;
  request: string;
  approvers: Approver[];
  leaseMs: number;
}

/** Asks the automatic approvers in turn. Unless one decides, the request goes to a person. */
export async function review(
  context: LedgerContext,
  { round, request: id, approvers, leaseMs }: Review,
): Promise<void> {
  const inbox = embeddedInbox(context, { automatic: true });
  const over = following(context.closing);
  const whileReviewing = (apply: (change: RoundChange, request: RequestRecord) => void): Promise<unknown> => {
    const applyIfReviewing = (change: RoundChange): void => {
      const request = requestOf(change.round, id);
      if (request.status === "reviewing") apply(change, request);
      else over.abort();
    };
    return changeRound(context.store, round, applyIfReviewing, beginChangeAsStored);
  };
  const keepLease = async (): Promise<void> => {
    for (await pause(leaseMs / 3, over.signal); !over.signal.aborted; await pause(leaseMs / 3, over.signal)) {
      await whileReviewing((change, request) => {
        request.reviewUntil = change.now + leaseMs;
      });
    }
  };

  const subscription = context.feed.subscribe(round, ({ event }) => {
    if (/^request\.(?!reviewing|deferred)/.test(event.type)) over.abort();
  });
  const leasing = keepLease().catch(() => over.abort());
  try {
    await subscription.ready;
    const request = await inbox.get(id);
    for (const approver of request.status === "reviewing" ? approvers : []) {
      const outcome = await ask(inbox, approver, request, { signal: over.signal }).catch(describeError);
      if (outcome === true || over.signal.aborted) break;
      await whileReviewing((change) => {
        const reason = outcome === false ? undefined : scrubReason(outcome, ...change.round.calls);
        change.record({ type: "request.deferred", round, request: id, by: nameOf(approver), reason });
      });
    }
  } finally {
    over.abort();
    subscription.stop();
    await leasing;
  }
  await whileReviewing(passToPerson);
}
