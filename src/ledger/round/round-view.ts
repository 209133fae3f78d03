import type { CallView, RoundView } from "../../core/ledger.js";
import { loadAttachment } from "../../store/attachments.js";
import type { CallRecord, RoundRecord } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import { requestView } from "./card.js";
import { claimableCalls, openRequestOf, statusOf } from "./progress.js";

function callView(call: CallRecord): CallView {
  const { id, callId, tool, parsed, args, raw, status, edit, verifyDue, deliveredEnding, ending, lateEnding } = call;
  // A success is the truth, however the call had ended by then.
  const latest = ending && status !== "succeeded" ? (lateEnding ?? ending) : ending;
  const first = deliveredEnding ?? latest;
  return {
    id,
    callId,
    tool,
    parsed,
    args,
    raw,
    status,
    verifyDue,
    fingerprint: call.assessment?.fingerprint ?? "",
    edit: edit && { by: edit.by, automatic: edit.automatic, originalArgs: edit.originalArgs },
    attempts: call.tokens.length,
    ending: first,
    resolution: latest?.cause === first?.cause ? undefined : latest,
  };
}

/** The round as its agent sees it. */
export function roundView(round: RoundRecord): RoundView {
  const { id, version, key, run, stopped, delivered } = round;
  const request = openRequestOf(round) ?? round.requests.at(-1);
  return {
    id,
    version,
    key,
    run,
    stopped,
    delivered,
    status: statusOf(round),
    leased: round.waiter !== undefined,
    request: request && requestView(round, request),
    calls: round.calls.map(callView),
    claimable: claimableCalls(round).map((call) => call.id),
  };
}

export async function roundViewWithState(tx: Transaction, round: RoundRecord): Promise<RoundView> {
  return { ...roundView(round), state: round.hasState ? await loadAttachment(tx, round.id, "state") : undefined };
}
