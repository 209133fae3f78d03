// Gathers what a claim is decided by: a fresh judgement, the grants that could cover the call, its budgets and the accounts.

import type { Claim, RoundView } from "../../core/ledger.js";
import { extend } from "../../runtime/extend.js";
import { findGrants, type GrantRecord, lookUpGrants } from "../../store/grants.js";
import type { LedgerContext } from "../context.js";
import { alsoJudgedBy, assess, currentRules, keptRules, rulesFor } from "../judge.js";
import { hasUncheckedEdit, holdsClaim } from "../machine/claim.js";
import { grantLookups } from "../machine/grants.js";
import { argsOf, type CallState, callOf, type RoundState } from "../machine/state.js";
import { judgeInThread, passageLoader } from "../storage/passages.js";
import { rosterReader } from "../storage/roster.js";
import type { Plan } from "../storage/rounds.js";
import { loadTotals } from "../storage/totals.js";
import { roundView } from "../views/round-view.js";
import { changeOwnRound } from "./ownership.js";

async function planClaim(
  context: LedgerContext,
  round: RoundState,
  call: CallState,
  claim: Claim,
  now: number,
): Promise<Plan> {
  const { store } = context;
  const { run } = round;
  const subject = { tool: claim.tool, args: argsOf(call), footprint: claim.footprint, facts: claim.facts };
  const rules = await currentRules(context, run);
  // The run that claims may be stricter than the one that submitted, and both must be satisfied.
  const stricter = claim.lineage?.some((link) => link.policy || link.mode)
    ? await rulesFor(rules.policy, claim.lineage, rules.agentKey)
    : undefined;
  const judgement = await judgeInThread(passageLoader(store, run), (thread) => {
    const own = assess(store, rules, run, subject, thread);
    return stricter ? alsoJudgedBy(store, stricter, own) : own;
  });

  const lookups = call.votes.length === 0 ? grantLookups(judgement) : [];
  const grants: GrantRecord[] = lookups.length > 0 ? await lookUpGrants(store, run, lookups) : [];
  let editDenied = false;
  if (hasUncheckedEdit(call)) {
    // If the edit is refused, they go with it.
    for (const id of call.grantsMade ?? []) grants.push(...(await findGrants(store, { id })));
    editDenied =
      judgement.assessment.verdict.level === "deny" &&
      assess(store, await keptRules(store, round), run, subject, judgement.call.thread).assessment.verdict.level ===
        "deny";
  }
  return {
    command: { type: "claim", claim, judgement, editDenied },
    grants,
    totals: await loadTotals(store, [judgement.assessment], { owner: run.owner, calls: [call.id], now }),
    roster: await rosterReader(store)([call]),
  };
}

/** Judges the call afresh and, if it may run, commits that it is running. A server completes a claim from the stored call. */
export async function claimCall(
  context: LedgerContext,
  target: Pick<Claim, "round" | "call" | "token" | "release">,
  complete: (round: RoundState, call: CallState) => Claim | Promise<Claim>,
): Promise<{ granted: boolean; round: RoundView }> {
  const state = await changeOwnRound(context, target, async (round, now) => {
    const call = callOf(round, target.call);
    return planClaim(context, round, call, await complete(round, call), now);
  });
  const granted = holdsClaim(callOf(state, target.call), target);
  return { granted, round: granted ? extend(roundView(state), { claimed: target.call }) : roundView(state) };
}
