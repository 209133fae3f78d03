import type { CallRecord } from "../../store/records.js";
import { type Judgement, withCard } from "../round/assess.js";
import { revokeGrants } from "../round/grants.js";
import { lastRequestFor } from "../round/progress.js";
import { addRequest, announce, revise } from "../round/requests.js";
import type { RoundChange } from "../round/round-change.js";
import { keepPolicy } from "../round/rules.js";
import { requirementsOf } from "../round/votes.js";

/** The call now needs more than it was given, so it waits in a new request. */
export async function askAgain(change: RoundChange, call: CallRecord, fresh: Judgement, note: string): Promise<void> {
  const rule = fresh.assessment.verdict.findings[0]?.rule;
  if (change.round.run.unattended) return change.end(call, { cause: "unattended", rule });
  call.assessment = withCard(fresh);
  call.requirements = requirementsOf(call);
  call.votes = [];
  const request = addRequest(change, [call]);
  request.note = note;
  await keepPolicy(change, fresh.rules.policy);
  change.move(call, "waiting", { rule, reason: note });
  announce(change, request);
}

/** The gate found fault with an edit that the ledger could not: it is undone, and its request reopened. */
export async function refuseEdit(change: RoundChange, call: CallRecord, reason: string): Promise<void> {
  const { edit } = call;
  const request = lastRequestFor(change.round, call);
  if (!edit || !request) throw new Error(`Call ${call.id} has no edit to refuse.`);
  for (const id of call.grantsMade ?? []) await revokeGrants(change.tx, { id });
  Object.assign(call, { args: edit.originalArgs, assessment: edit.originalAssessment, votes: [], edit: undefined });

  request.status = "waiting";
  request.outcome = undefined;
  request.note = `The edit by ${edit.by} was refused and undone: ${reason}`;
  revise(change, request, [call]);
  request.openingFingerprint = request.fingerprint;
  change.record({ type: "call.edit_refused", ...change.about(call), reason });
  change.move(call, "waiting");
  announce(change, request);
}
