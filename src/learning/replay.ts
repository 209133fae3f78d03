import type { JsonObject } from "../core/json.js";
import { LEVELS, type Level, type Verdict } from "../core/policy.js";
import { maskSecrets } from "../core/secrets.js";
import { hadNoEffect } from "../ledger/machine/budgets.js";
import { passagesOfCall, userWords } from "../ledger/machine/sources.js";
import type { CallState, RoundState } from "../ledger/machine/state.js";
import { loadMessages } from "../ledger/storage/attachments.js";
import type { Policy } from "../policy/policy.js";
import { TrialThreads } from "../policy/trial-threads.js";
import { TrialTotals } from "../policy/trial-totals.js";
import type { Store } from "../store/store.js";
import { isoTime } from "../text/duration.js";
import { answerTo, asSubmitted, isIn, judgeAgain, type PastAnswer, type Period } from "./past-calls.js";
import { roundsOldestFirst } from "./past-rounds.js";

export interface Change {
  call: string;
  at: string;
  tool: string;
  args: JsonObject;
  from: Level;
  to: Level;
  /** What gives the new verdict. */
  rule: string;
  /** What a person answered at the time. */
  answer?: PastAnswer["answer"];
}

export interface Replay {
  calls: number;
  changed: number;
  /** Calls that a person denied, edited or aborted, and that would now run unasked. */
  refusedNowAllowed: number;
  totals: { from: Level; to: Level; calls: number }[];
  /** Those refused calls first, then the rest. Each newest first. */
  changes: Change[];
}

/** Whether the call would have used its budgets, had it got this verdict. People answer as they did. */
function wouldCount(call: CallState, level: Level): boolean {
  const wouldNowRun = level === "allow" && call.attempts.length === 0 && call.assessment?.verdict.level !== "allow";
  return wouldNowRun || !hadNoEffect(call);
}

/** Gives each call's verdict under the policy, with totals and memories of its own. Calls must come oldest first. */
function replayer(store: Store, policy: Policy): (round: RoundState, call: CallState) => Promise<Verdict> {
  const totals = new TrialTotals();
  const threads = new TrialThreads();
  return async (round, call) => {
    const { run } = round;
    const remembers = policy.sources !== undefined || call.label !== undefined;
    if (remembers && call === round.calls.find(({ assessment }) => assessment))
      threads.add(run, userWords(run, await loadMessages(store, round)));
    const [memory, memoryOfEdit] = [threads.memoryOf(run), threads.memoryOf(run)];
    const { assessment } = await judgeAgain(store, policy, round, call, memory);
    const { verdict, charges } = totals.weigh(assessment.verdict, assessment.charges, round.createdAt);
    if (verdict.level === "deny") return verdict;
    const edited = call.edit && { ...call, input: { ...call.input, args: call.edit.args }, edit: undefined };
    const asEdited =
      edited && verdict.level !== "allow" && (await judgeAgain(store, policy, round, edited, memoryOfEdit));
    if (wouldCount(call, verdict.level))
      totals.spend(asEdited ? asEdited.assessment.charges : charges, round.createdAt);
    if (!remembers) return verdict;
    const sources = verdict.level === "allow" ? [] : (asEdited ? memoryOfEdit : memory).sourcesOf([]);
    const { label } = (asEdited || { assessment }).assessment;
    threads.add(run, passagesOfCall({ ...call, label, assessment: { ...assessment, sources } }, undefined));
    return verdict;
  };
}

/** Compares each past verdict with this policy's. It lists at most `limit` changes, and counts all. */
export async function replay(store: Store, policy: Policy, query: Period & { limit: number }): Promise<Replay> {
  const totals = LEVELS.flatMap((from) => LEVELS.map((to) => ({ from, to, calls: 0 })));
  const counts = { calls: 0, changed: 0, refusedNowAllowed: 0 };
  const [nowAllowed, others]: [Change[], Change[]] = [[], []];
  const verdictOn = replayer(store, policy);
  // What came before the period, or elsewhere, still counts against a budget, or as a source.
  const remembers = policy.budgets.length > 0 || policy.sources !== undefined;
  for await (const round of roundsOldestFirst(store, remembers ? 0 : query.since)) {
    for (const call of remembers || isIn(query, round) ? round.calls : []) {
      const { assessment, input, tool } = asSubmitted(call);
      if (!assessment) continue;
      const { level: to, findings } = await verdictOn(round, call);
      if (!isIn(query, round)) continue;
      counts.calls += 1;
      const from = assessment.verdict.level;
      if (from === to) continue;
      counts.changed += 1;
      for (const total of totals) if (total.from === from && total.to === to) total.calls += 1;

      const past = answerTo(round, call);
      const answer = past?.automatic ? undefined : past?.answer;
      const isRefusedNowAllowed = to === "allow" && answer !== undefined && answer !== "approved";
      if (isRefusedNowAllowed) counts.refusedNowAllowed += 1;
      const list = isRefusedNowAllowed ? nowAllowed : others;
      const about = { call: call.id, at: isoTime(round.createdAt), tool: tool.name };
      list.push({
        ...about,
        args: maskSecrets(input.args, tool.secrets),
        from,
        to,
        rule: findings[0]?.rule ?? "",
        answer,
      });
      if (list.length > query.limit) list.shift();
    }
  }
  const changes = [...nowAllowed.reverse(), ...others.reverse()].slice(0, query.limit);
  return { ...counts, totals: totals.filter(({ calls }) => calls > 0), changes };
}
