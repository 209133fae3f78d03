import { HoldpointError } from "../../core/errors.js";
import { extend } from "../../core/extend.js";
import { newRoundId } from "../../core/ids.js";
import type { RoundView, RunLink, Submission } from "../../core/ledger.js";
import { pause } from "../../core/pause.js";
import type { Policy } from "../../policy/policy.js";
import { saveAttachment } from "../../store/attachments.js";
import { roundSubmittedAs } from "../../store/find-rounds.js";
import { wasPruned } from "../../store/pruning.js";
import type { RoundRecord } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import { lockOrCreateThread } from "../../store/threads.js";
import type { LedgerContext } from "../context.js";
import { beginChange } from "../round/change-round.js";
import { RoundChange } from "../round/round-change.js";
import { roundView, roundViewWithState } from "../round/round-view.js";
import { rulesFor } from "../round/rules.js";
import { admit } from "./admit.js";
import { reattach, requireSameCalls } from "./reattach.js";
import { findOrphan, identityOf, type SeenLeases } from "./rejoin.js";
import { startRuns } from "./start-runs.js";

const LOOK_AGAIN_MS = 100;

interface Place {
  threadId: string;
  lineage: RunLink[];
  identity: string | undefined;
}

function newRound(submission: Submission, { threadId, lineage, identity }: Place, now: number): RoundRecord {
  const { gate, operation, key, attached = false } = submission;
  return {
    id: newRoundId(now),
    threadId,
    gate,
    operation,
    key,
    identity,
    attached,
    version: 0,
    createdAt: now,
    run: { ...submission.run, lineage },
    runIds: lineage.map((link) => link.id),
    waiter: attached || identity ? { id: operation, until: now + submission.leaseMs } : undefined,
    stopped: false,
    delivered: false,
    hasState: submission.state !== undefined,
    hasMessages: Boolean(submission.messages?.length),
    requests: [],
    calls: [],
  };
}

async function findEarlier(
  tx: Transaction,
  submission: Submission,
  { threadId, identity }: Place,
  seen: SeenLeases,
): Promise<RoundChange | "undecided" | undefined> {
  const { key, operation } = submission;
  const id = await roundSubmittedAs(tx, threadId, submission);
  if (!id && key !== undefined && (await wasPruned(tx, threadId, key))) {
    const message = `The round with the key "${key}" was finished and has been pruned, so it cannot be replayed.`;
    throw new HoldpointError("round_conflict", message, { details: { pruned: true } });
  }
  if (!id) return identity ? findOrphan(tx, { threadId, identity }, { operation, seen }) : undefined;
  const change = await beginChange(tx, id);
  requireSameCalls(change, submission);
  return change;
}

async function trySubmit(
  context: LedgerContext,
  tx: Transaction,
  submission: Submission,
  { policy, seen }: { policy: Policy; seen: SeenLeases },
): Promise<{ view: RoundView; isNew: boolean } | undefined> {
  const threadId = await lockOrCreateThread(tx, submission.run);
  const { lineage, cancelled } = await startRuns(tx, threadId, submission.run.lineage);
  const rejoins = submission.rejoin && submission.key === undefined;
  const place = { threadId, lineage, identity: rejoins ? identityOf(submission, context.store.key) : undefined };

  const earlier = await findEarlier(tx, submission, place, seen);
  if (earlier === "undecided") return undefined;
  if (earlier) {
    reattach(earlier, submission, cancelled);
    await earlier.save();
    return { view: await roundViewWithState(tx, earlier.round), isNew: false };
  }

  if (cancelled) throw new HoldpointError("run_cancelled", "This run was cancelled, so it takes no new rounds.");
  const change = new RoundChange(tx, newRound(submission, place, tx.now));
  await admit(context, change, await rulesFor(policy, lineage), submission.calls);
  await change.save();
  const { round } = change;
  if (submission.state !== undefined) await saveAttachment(tx, round.id, "state", submission.state);
  if (round.hasMessages) await saveAttachment(tx, round.id, "messages", JSON.stringify(submission.messages));
  return { view: extend(roundView(round), { state: submission.state }), isNew: true };
}

/** Starts a round, or finds the one that this submission repeats. */
export async function submit(context: LedgerContext, submission: Submission): Promise<RoundView> {
  const attempt = { policy: await context.policy(), seen: new Map() };
  // Outside the work, which may be run again after its commit and then finds its own round.
  let made: string | undefined;
  const work = async (tx: Transaction): Promise<RoundView | undefined> => {
    const submitted = await trySubmit(context, tx, submission, attempt);
    if (submitted?.isNew) made = submitted.view.id;
    return submitted?.view;
  };
  for (;;) {
    const view = await context.store.write(work);
    if (view) {
      if (view.id === made && view.request?.status === "reviewing")
        context.reviews?.start(view.id, view.request.id, attempt.policy);
      return view;
    }
    await pause(LOOK_AGAIN_MS);
  }
}
