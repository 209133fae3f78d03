// A call starts only in `start`. At a claim it has been judged afresh, and whatever let it through must still cover it.
// submit.ts also calls `start`, for a round's first call if that has only just been allowed.

import type { Ending } from "../../core/ending.js";
import type { Grounds } from "../../core/events.js";
import { isRedirected, partKey, scriptsChanged } from "../../core/footprint.js";
import type { Claim } from "../../core/ledger.js";
import type { Verdict } from "../../core/policy.js";
import { isSafeToRepeat } from "../../core/tool.js";
import { extend } from "../../runtime/extend.js";
import { type Judgement, keptPolicyOf, withCard } from "../judge.js";
import { scrubReason } from "../secrets.js";
import { applyBudgets, releaseShares, takeShares } from "./budgets.js";
import type { Draft } from "./draft.js";
import { applyGrant, revokeGrantsOf } from "./grants.js";
import { waitsForPause } from "./pauses.js";
import { announce, askAgain, keepPolicy, revise } from "./requests.js";
import { type Assessment, type CallState, callOf, claimableCalls, lastRequestFor, type RoundState } from "./state.js";
import { isApproved, requirementsOf, votersOf, withValidVotes } from "./votes.js";

export interface ClaimCommand {
  type: "claim";
  claim: Claim;
  /** Of the stored arguments, by the tool, the disk and the policy as they are now. */
  judgement: Judgement;
  /** The policy that accepted an edit denies it now that the disk has been read, so the edit is undone. */
  editDenied: boolean;
}

export function policyBlock({ findings: [strictest] }: Verdict): Ending {
  return { cause: "policy", rule: strictest?.rule, reason: strictest?.reason };
}

/** An edit is first checked against the tool's real schema, and the disk, when its call is claimed. */
export function hasUncheckedEdit(call: CallState): boolean {
  return call.edit !== undefined && call.attempts.length === 0;
}

/** Whether this is the claim on which the call is running now, or was released. */
export function holdsClaim(
  { phase, attempts }: CallState,
  { token, release }: Pick<Claim, "token" | "release">,
): boolean {
  return phase.status === (release ? "released" : "running") && attempts.at(-1)?.token === token;
}

/** The guard that makes one approval one execution. */
function mayClaim(round: RoundState, call: CallState, { token, fingerprint, waiter }: Claim): boolean {
  return (
    claimableCalls(round).includes(call) &&
    !call.attempts.some((attempt) => attempt.token === token) &&
    call.assessment?.fingerprint === fingerprint &&
    // A caller without ids gets the result, so the call runs only for the caller that is there now.
    (!round.identity || round.waiter?.id === waiter)
  );
}

export function claim(draft: Draft, { claim: given, judgement, editDenied }: ClaimCommand): void {
  const call = callOf(draft.round, given.call);
  if (!mayClaim(draft.round, call, given)) return;
  const { verdict } = judgement.assessment;
  const problem = given.problem && { ...given.problem, reason: scrubReason(given.problem.reason, call) };
  if (call.lateEnding) draft.end(call, call.lateEnding);
  else if (problem?.cause === "invalid_arguments" && hasUncheckedEdit(call)) refuseEdit(draft, call, problem.reason);
  else if (problem) draft.end(call, problem);
  else if (editDenied) refuseEdit(draft, call, `the policy denies it (${verdict.findings[0]?.rule}).`);
  else if (verdict.level === "deny") draft.end(call, policyBlock(verdict));
  else if (!waitsForPause(draft, given.lineage)) startWithinBudgets(draft, call, given, judgement);
}

/** A call's share may have expired while it waited, or the policy may have a new budget. */
function startWithinBudgets(draft: Draft, call: CallState, given: Claim, judgement: Judgement): void {
  const assessment = applyBudgets(draft, call, judgement.assessment);
  if (assessment.verdict.level === "deny") {
    call.assessment = {
      ...(call.assessment as Assessment),
      charges: assessment.charges,
      budgetNote: assessment.budgetNote,
    };
    draft.end(call, policyBlock(assessment.verdict));
  } else startOrAskAgain(draft, call, given, assessment.charges ? { ...judgement, assessment } : judgement);
}

function startOrAskAgain(draft: Draft, call: CallState, given: Claim, judgement: Judgement): void {
  const grounds = authorise(draft, call, judgement);
  const rule = judgement.assessment.verdict.findings[0]?.rule;
  // A secret stays masked, even if the tool has stopped calling it one.
  call.tool = { ...given.tool, secrets: [...new Set([...call.tool.secrets, ...given.tool.secrets])] };
  const { charges, budgetNote, label } = judgement.assessment;
  call.label = label;
  takeShares(draft, call, judgement.assessment, { approved: typeof grounds !== "string" });
  if (charges || call.assessment?.charges)
    call.assessment = { ...(call.assessment as Assessment), charges, budgetNote };
  if (typeof grounds !== "string") start(draft, call, given, grounds);
  else if (draft.round.run.unattended) draft.end(call, { cause: "unattended", rule });
  else {
    call.assessment = withCard(judgement);
    call.requirements = requirementsOf(call);
    call.votes = [];
    keepPolicy(draft, keptPolicyOf(judgement.rules.policy));
    askAgain(draft, [call], grounds, rule);
  }
}

export function start(
  draft: Draft,
  call: CallState,
  { token, leaseMs, release }: Pick<Claim, "token" | "leaseMs" | "release">,
  grounds: Grounds,
): void {
  if (grounds.grant) draft.effects.grantsUsed.push(grounds.grant);
  call.attempts = [...call.attempts, { token }];
  draft.move(
    call,
    release
      ? { status: "released", ending: { cause: "released" } }
      : { status: "running", leaseUntil: draft.now + leaseMs },
    extend(grounds, { attempt: call.attempts.length }),
  );
}

/** On what grounds the call may run now, or else why it must be asked again. */
function authorise(draft: Draft, call: CallState, fresh: Judgement): Grounds | string {
  const { verdict, fingerprint, footprint } = fresh.assessment;
  const { owner } = draft.round.run;
  const rule = verdict.findings[0]?.rule;
  if (call.attempts.length > 0 && isSafeToRepeat(call.tool.effect) && !isSafeToRepeat(fresh.call.tool.effect)) {
    return "An earlier attempt may have happened, and the tool no longer says that it is safe to repeat.";
  }
  const wasOver = (name: string): boolean =>
    call.assessment?.charges?.some((each) => each.name === name && each.over) === true;
  const usedUp = fresh.assessment.charges?.find(({ name, over }) => over && !wasOver(name));
  if (usedUp) return `This call no longer fits in the budget "${usedUp.name}".`;
  if (call.votes.length === 0) {
    if (verdict.level === "allow") return { rule };
    const grant = applyGrant(draft, call, fresh);
    return grant ? { rule, grant } : "What allowed this call no longer covers it.";
  }
  if (fingerprint !== call.assessment?.fingerprint) return "The tool has changed since this call was approved.";
  if (!isApproved(call, owner, requirementsOf(call, verdict.requirements))) {
    return "The policy now requires more than the approval that this call had.";
  }
  // A tool's own retry belongs to an approval that was already in use. An operator's retry has votes of its own.
  const firstUseOfVotes = call.attempts.length === 0 || call.resolution !== undefined;
  if (firstUseOfVotes && !isApproved(withValidVotes(call, owner, draft.facts.roster), owner)) {
    return "Somebody who approved this call has since been disabled or removed, or has lost their say in it.";
  }
  if (scriptsChanged(call.assessment.footprint, footprint)) {
    return "A script that this call runs has changed since it was approved.";
  }
  if (asksAboutMore(call, fresh.assessment))
    return "This call would now touch something that its approval did not show.";
  return { rule, by: votersOf(call) };
}

/** Whether the policy asks about a part that the approvers were not shown. */
function asksAboutMore(call: CallState, { verdict, footprint }: Assessment): boolean {
  const shown = new Set(call.assessment?.footprint?.parts.map(partKey));
  return verdict.findings.some(({ level, part: index }) => {
    const part = level === "allow" || index === undefined ? undefined : footprint?.parts[index];
    // An edit was judged without the disk, so only a symlink's target counts as unseen. Its author typed its globs.
    return part && !shown.has(partKey(part)) && (!call.edit || isRedirected(part));
  });
}

/** The gate found fault with an edit that the ledger could not: it is undone, and its request reopened. */
function refuseEdit(draft: Draft, call: CallState, reason: string): void {
  const { edit } = call;
  const request = lastRequestFor(draft.round, call);
  if (!edit || !request) throw new Error(`Call ${call.id} has no edit to refuse.`);
  revokeGrantsOf(draft, call);
  releaseShares(draft, call);
  Object.assign(call, { assessment: edit.originalAssessment, votes: [], edit: undefined });

  request.status = "waiting";
  request.outcome = undefined;
  request.note = `The edit by ${edit.by} was refused and undone: ${reason}`;
  revise(draft, request, [call]);
  request.openingFingerprint = request.fingerprint;
  draft.record({ type: "call.edit_refused", ...draft.eventFields(call), reason });
  draft.move(call, { status: "waiting" });
  announce(draft, request);
}
