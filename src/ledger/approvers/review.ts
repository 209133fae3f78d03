import type { Approver } from "../../core/approver.js";
import { describeError } from "../../core/errors.js";
import type { Inbox } from "../../core/inbox.js";
import { following, repeat } from "../../core/pause.js";
import type { ApprovalRequest } from "../../core/request.js";
import type { RequestRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { embeddedInbox } from "../inbox/embedded-inbox.js";
import { beginChangeAsStored, changeRound } from "../round/change-round.js";
import { requestOf } from "../round/progress.js";
import { passToPerson } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";
import { scrubReason } from "../round/scrub.js";
import { ask, nameOf } from "./ask.js";
import { recordReview, recordReviewStart } from "./review-record.js";

const REVIEWER = "auto:reviewer";

interface ReviewJob {
  round: string;
  request: string;
  approvers: Approver[];
  leaseMs: number;
}

interface Turn {
  inbox: Inbox;
  approvers: Approver[];
  signal: AbortSignal;
  /** Changes the request if it is still under review, and aborts the signal if not. */
  whileReviewing(apply: (change: RoundChange, request: RequestRecord) => void): Promise<unknown>;
}

function recordDeferral({ whileReviewing }: Turn, by: string, error: string | undefined): Promise<unknown> {
  return whileReviewing((change, { id }) => {
    const reason = error && scrubReason(error, ...change.round.calls);
    change.record({ type: "request.deferred", round: change.round.id, request: id, by, reason });
  });
}

/** True if one of the approvers in code has decided, or the review is over. */
async function askHooks(turn: Turn, request: ApprovalRequest): Promise<boolean> {
  const { inbox, approvers, signal } = turn;
  for (const approver of approvers.filter(({ reviewer }) => !reviewer)) {
    const outcome = await ask(inbox, approver, request, { signal }).catch(describeError);
    if (outcome === true || signal.aborted) return true;
    await recordDeferral(turn, nameOf(approver), outcome === false ? undefined : outcome);
  }
  return false;
}

/** A second reviewer only stands in for one that is unavailable: nobody gets to ask around for an approval. */
async function askReviewers(turn: Turn, request: ApprovalRequest): Promise<void> {
  const { inbox, approvers, signal, whileReviewing } = turn;
  for (const reviewer of approvers.flatMap((approver) => approver.reviewer ?? [])) {
    const onStart = (): Promise<unknown> =>
      whileReviewing((change, record) => recordReviewStart(change, record, reviewer.model));
    const found = await reviewer.review(request, { signal, onStart });
    if (signal.aborted) return;
    await whileReviewing((change, record) => recordReview(change, record, reviewer.model, found));
    if (found.verdict === "approve" && !signal.aborted) {
      await inbox
        .approve(request.id, { by: REVIEWER, fingerprint: request.fingerprint })
        .catch((error: unknown) => recordDeferral(turn, REVIEWER, describeError(error)));
    }
    if (found.verdict === "approve" || found.cause !== "unavailable") return;
  }
}

/** Asks the automatic approvers in turn, those in code before any model. Unless one decides, the request goes to a person. */
export async function review(
  context: LedgerContext,
  { round, request: id, approvers, leaseMs }: ReviewJob,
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
  const renew = (): Promise<unknown> =>
    whileReviewing((change, request) => {
      request.reviewUntil = change.now + leaseMs;
    });

  const turn = { inbox, approvers, signal: over.signal, whileReviewing };
  const subscription = context.feed.subscribe(round, ({ event }) => {
    if (/^request\.(?!review|deferred)/.test(event.type)) over.abort();
  });
  const leasing = repeat(leaseMs / 3, over.signal, renew).catch(() => over.abort());
  try {
    await subscription.ready;
    const request = await inbox.get(id);
    if (request.status === "reviewing" && !(await askHooks(turn, request))) await askReviewers(turn, request);
  } finally {
    over.abort();
    subscription.stop();
    await leasing;
  }
  await whileReviewing(passToPerson);
}
