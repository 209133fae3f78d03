import type { Grounds } from "../../core/events.js";
import { extend } from "../../core/extend.js";
import { isRedirected, partKey } from "../../core/footprint.js";
import type { Claim, RoundView, RunLink } from "../../core/ledger.js";
import { LEVELS } from "../../core/policy.js";
import { isSafeToRepeat } from "../../core/tool.js";
import type { Assessment, CallRecord, RoundRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { assess, type Judgement } from "../round/assess.js";
import { changeRound } from "../round/change-round.js";
import { heldGrantFor } from "../round/grants.js";
import { callOf, claimableCalls } from "../round/progress.js";
import { loadRoster, withStandingVotes } from "../round/roster.js";
import type { RoundChange } from "../round/round-change.js";
import { roundView } from "../round/round-view.js";
import { keptRules, type Rules, rulesFor } from "../round/rules.js";
import { scrubReason } from "../round/scrub.js";
import { isApproved, requirementsOf } from "../round/votes.js";
import { policyBlock } from "./admit.js";
import { askAgain, refuseEdit } from "./ask-again.js";

/** The guard that makes one approval one execution. */
function mayClaim(round: RoundRecord, call: CallRecord, claim: Claim): boolean {
  return (
    claimableCalls(round).includes(call) &&
    !call.tokens.includes(claim.token) &&
    call.assessment?.fingerprint === claim.fingerprint &&
    // A caller without ids gets the result, so the call runs only for the caller that is there now.
    (!round.identity || round.waiter?.id === claim.waiter)
  );
}

/** Whether the policy asks about a part that the approvers were not shown. */
function asksAboutMore(call: CallRecord, { verdict, footprint }: Assessment): boolean {
  const shown = new Set(call.assessment?.footprint?.parts.map(partKey));
  return verdict.findings.some(({ level, part: index }) => {
    const part = level === "allow" || index === undefined ? undefined : footprint?.parts[index];
    // An edit was judged without the disk, so only a symlink is news: its globs mean what its author typed.
    return part && !shown.has(partKey(part)) && (!call.edit || isRedirected(part));
  });
}

/** On what grounds the call may run now, or why it must be asked again. */
async function authorise(change: RoundChange, call: CallRecord, fresh: Judgement): Promise<Grounds | string> {
  const { verdict, fingerprint } = fresh.assessment;
  const rule = verdict.findings[0]?.rule;
  if (call.tokens.length > 0 && isSafeToRepeat(call.tool.effect) && !isSafeToRepeat(fresh.call.tool.effect)) {
    return "An earlier attempt may have happened, and the tool no longer says that it is safe to repeat.";
  }
  if (call.votes.length === 0) {
    if (verdict.level === "allow") return { rule };
    const grant = await heldGrantFor(change, fresh);
    return grant ? { rule, grant: grant.id } : "What allowed this call no longer covers it.";
  }
  if (fingerprint !== call.assessment?.fingerprint) return "The tool has changed since this call was approved.";
  if (!isApproved(call, change.round.run.owner, requirementsOf(call, verdict.requirements))) {
    return "The policy now requires more than the approval that this call had.";
  }
  if (call.tokens.length === 0 && requirementsOf(call).length > 0) {
    const { owner } = change.round.run;
    if (!isApproved(withStandingVotes(call, owner, await loadRoster(change.tx)), owner)) {
      return "Somebody who approved this call has since been disabled or removed, or has lost their say in it.";
    }
  }
  if (asksAboutMore(call, fresh.assessment))
    return "This call would now touch something that its approval did not show.";
  return { rule, by: call.votes.map((vote) => vote.actor.label).join(", ") };
}

function tightens(lineage: RunLink[] | undefined): lineage is RunLink[] {
  return lineage?.some((link) => link.policy || link.mode) ?? false;
}

async function decideClaim(
  { store }: LedgerContext,
  change: RoundChange,
  claim: Claim,
  current: { rules: Rules; claimant: Rules | undefined },
): Promise<void> {
  const call = callOf(change.round, claim.call);
  if (!mayClaim(change.round, call, claim)) return;
  if (call.lateEnding) return change.end(call, call.lateEnding);
  const { problem } = claim;
  const editInDoubt = call.edit !== undefined && call.tokens.length === 0;
  if (problem) {
    const reason = scrubReason(problem.reason, call);
    if (editInDoubt && problem.cause === "invalid_arguments") return refuseEdit(change, call, reason);
    return change.end(call, { cause: problem.cause, reason });
  }

  const judgeBy = (rules: Rules): Judgement =>
    assess(store, rules, change.round.run, { tool: claim.tool, args: call.args, footprint: claim.footprint });
  const strictness = ({ assessment }: Judgement): number => LEVELS.indexOf(assessment.verdict.level);
  const own = judgeBy(current.rules);
  const claimants = current.claimant && judgeBy(current.claimant);
  const fresh = claimants && strictness(claimants) > strictness(own) ? claimants : own;

  if (fresh.assessment.verdict.level === "deny") {
    const block = policyBlock(fresh.assessment.verdict);
    // If the policy that took the edit denies it too, only the disk is new: the approver gets another try.
    const editAtFault = editInDoubt && judgeBy(await keptRules(change)).assessment.verdict.level === "deny";
    return editAtFault ? refuseEdit(change, call, `the policy denies it (${block.rule}).`) : change.end(call, block);
  }

  const grounds = await authorise(change, call, fresh);
  // A secret stays masked, even if the tool has stopped calling it one.
  call.tool = { ...claim.tool, secrets: [...new Set([...call.tool.secrets, ...claim.tool.secrets])] };
  if (typeof grounds === "string") return askAgain(change, call, fresh, grounds);
  call.tokens.push(claim.token);
  change.move(call, claim.release ? "released" : "running", extend(grounds, { attempt: call.tokens.length }));
  if (claim.release) call.ending = { cause: "released" };
  else call.leaseUntil = change.now + claim.leaseMs;
}

/** Judges the call afresh and, if it may run, commits that it is running. */
export async function claimCall(context: LedgerContext, claim: Claim): Promise<{ granted: boolean; round: RoundView }> {
  const policy = await context.policy();
  const claimant = tightens(claim.lineage) ? await rulesFor(policy, claim.lineage) : undefined;
  const round = await changeRound(context.store, claim.round, async (change) => {
    await decideClaim(context, change, claim, { rules: await rulesFor(policy, change.round.run.lineage), claimant });
  });
  const call = callOf(round, claim.call);
  const claimed = call.status === (claim.release ? "released" : "running");
  return { granted: claimed && call.tokens.at(-1) === claim.token, round: roundView(round) };
}
