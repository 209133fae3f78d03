import type { Approver } from "../../core/approver.js";
import { describeError } from "../../core/errors.js";
import type { Inbox } from "../../core/inbox.js";
import { approverName } from "../../core/person.js";
import type { ApprovalRequest } from "../../core/request.js";
import { linkedController, repeat } from "../../runtime/signals.js";
import type { LedgerContext } from "../context.js";
import { embeddedInbox } from "../inbox/inbox.js";
import type { ReviewAction } from "../machine/requests.js";
import { requestOf } from "../machine/state.js";
import { changeRound } from "../storage/rounds.js";
import { ask, nameOf } from "./ask.js";

const REVIEWER = approverName("auto", "reviewer");

interface ReviewJob {
  round: string;
  request: string;
  approvers: Approver[];
  leaseMs: number;
}

interface ReviewContext {
  inbox: Inbox;
  approvers: Approver[];
  signal: AbortSignal;
  /** Does nothing if the request is no longer under review, and then aborts the signal. */
  record(action: ReviewAction): Promise<void>;
}

/** True if one of the approvers in code has decided, or the review is over. */
async function askCodeApprovers(reviewing: ReviewContext, request: ApprovalRequest): Promise<boolean> {
  const { inbox, approvers, signal } = reviewing;
  for (const approver of approvers.filter(({ reviewer }) => !reviewer)) {
    const outcome = await ask(inbox, approver, request, { signal }).catch(describeError);
    if (outcome === true || signal.aborted) return true;
    await reviewing.record({ action: "defer", by: nameOf(approver), error: outcome === false ? undefined : outcome });
  }
  return false;
}

/** A second reviewer only stands in for one that is unavailable: asking until one approves would weaken the review. */
async function askReviewers(reviewing: ReviewContext, request: ApprovalRequest): Promise<void> {
  const { inbox, approvers, signal, record } = reviewing;
  for (const reviewer of approvers.flatMap((approver) => approver.reviewer ?? [])) {
    const { model } = reviewer;
    const onStart = (): Promise<void> => record({ action: "startModel", model });
    const found = await reviewer.review(request, { signal, onStart });
    if (signal.aborted) return;
    await record({ action: "endModel", model, review: found });
    if (found.verdict === "approve" && !signal.aborted) {
      await inbox
        .approve(request.id, { by: REVIEWER, fingerprint: request.fingerprint })
        .catch((error: unknown) => record({ action: "defer", by: REVIEWER, error: describeError(error) }));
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
  const over = linkedController(context.closing);
  const record = async (action: ReviewAction): Promise<void> => {
    const state = await changeRound(context.store, round, { type: "review", request: id, ...action });
    if (requestOf(state, id).status !== "reviewing") over.abort();
  };
  const renew = (): Promise<void> => record({ action: "renew", leaseMs });

  const reviewing = { inbox, approvers, signal: over.signal, record };
  const subscription = context.feed.subscribe(round, ({ event }) => {
    if (/^request\.(?!review|deferred)/.test(event.type)) over.abort();
  });
  const leasing = repeat(leaseMs / 3, over.signal, renew).catch(() => over.abort());
  try {
    await subscription.ready;
    const request = await inbox.get(id);
    if (request.status === "reviewing" && !(await askCodeApprovers(reviewing, request)))
      await askReviewers(reviewing, request);
  } finally {
    over.abort();
    subscription.stop();
    await leasing;
  }
  await record({ action: "end" });
}
