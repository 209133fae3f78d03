import { hasCode } from "../core/errors.js";
import type { Suggestion, Suggestions } from "../core/insights.js";
import { sees } from "../ledger/inbox/visibility.js";
import type { CallState, RoundState } from "../ledger/machine/state.js";
import { judge } from "../policy/judge.js";
import { compilePolicy } from "../policy/parse-policy.js";
import type { Policy } from "../policy/policy.js";
import type { Machine } from "../policy/run-tests.js";
import type { Viewer } from "../store/audiences.js";
import { RefusalIndex } from "../store/refusals.js";
import type { Store } from "../store/store.js";
import { Candidates, workspaceIn } from "./candidates.js";
import { answerTo, isIn, judgeAgain, type Period } from "./past-calls.js";
import { pastRounds } from "./past-rounds.js";
import { Tally } from "./tally.js";
import { dropContradicted, dropRefused, dropRevealing, type Proposed, withRules } from "./vetoes.js";

interface SuggestionQuery extends Period {
  viewer: Viewer;
  /** The fewest questions that a rule must save. */
  least?: number;
  /** Where the policy's own tests are run. */
  machine?: Machine;
  /** Learns from only this many of the newest rounds that asked. Refusals count however old they are. */
  mostRounds?: number;
  /** One that is kept between queries spares reading the audit trail again. */
  refusals?: RefusalIndex;
}

const MAX_CANDIDATES = 200;
const MAX_PLACES = 20;

async function* askedRounds(store: Store, since: number | undefined, most = Infinity): AsyncGenerator<RoundState> {
  let left = most;
  for await (const round of pastRounds(store, { since, asked: true })) {
    yield round;
    if (--left === 0) return;
  }
}

/** The calls that people answered, of those that the query is about, and whether each is evidence for a rule. */
async function* questions(store: Store, query: SuggestionQuery): AsyncGenerator<[RoundState, CallState, boolean]> {
  for await (const round of askedRounds(store, query.since, query.mostRounds)) {
    for (const call of isIn(query, round) ? round.calls : []) {
      const past = answerTo(round, call);
      if (!past || past.automatic || !sees(query.viewer, round, call)) continue;
      // Nobody knows yet what a call with an unknown outcome did.
      yield [round, call, past.answer === "approved" && call.phase.status !== "unknown"];
    }
  }
}

/** Compiles each rule as it would be from a file, and labels it with its text. */
async function compileRules(texts: string[]): Promise<Proposed> {
  const proposed: Proposed = new Map();
  for (const text of texts) {
    try {
      const [rule] = (await compilePolicy({ text: `allow:\n  - ${text}` })).rules.all;
      if (rule) proposed.set(text, { ...rule, label: text });
    } catch (error) {
      if (!hasCode(error, "invalid_policy")) throw error;
    }
  }
  return proposed;
}

type Saving = { count: number; rules: string[]; example: string };

/** Judges the approved calls with the rules in place, and groups those that now pass by the rules that they need. */
async function savingsOf(store: Store, policy: Policy, proposed: Proposed, query: SuggestionQuery): Promise<Saving[]> {
  const savings = new Tally<Saving>();
  const extended = new Map<Policy, Policy>();
  for await (const [round, record, approved] of questions(store, query)) {
    if (!approved) continue;
    const { call, rules, assessment } = await judgeAgain(store, policy, round, record);
    if (assessment.verdict.level === "allow") continue;
    const wider = extended.get(rules.policy) ?? withRules(rules.policy, proposed.values());
    extended.set(rules.policy, wider);
    const { level, findings } = judge(rules.layers.with(0, { ...rules.layers[0], policy: wider }), call);
    const needed = [...new Set(findings.map(({ rule }) => rule).filter((rule) => proposed.has(rule)))].sort();
    if (level === "allow") savings.add(needed.join("\n"), { rules: needed, example: record.id });
  }
  return [...savings.values()];
}

/** Leaving out a rule that saves too little can leave another with too little, so it goes on until none does. */
function worthwhile(savings: Saving[], least: number): Omit<Suggestions, "questions"> {
  const byRule = new Map<string, Suggestion>();
  for (const { rules, count, example } of savings)
    for (const rule of rules) byRule.set(rule, { rule, example, saves: (byRule.get(rule)?.saves ?? 0) + count });
  const kept = savings.filter(({ rules }) => rules.every((rule) => (byRule.get(rule)?.saves ?? 0) >= least));
  if (kept.length < savings.length) return worthwhile(kept, least);
  return {
    suggestions: [...byRule.values()].sort((a, b) => b.saves - a.saves || (a.rule < b.rule ? -1 : 1)),
    saved: kept.reduce((total, { count }) => total + count, 0),
  };
}

/** Allow rules to add to this policy, for what people keep approving. It changes nothing. */
export async function suggest(store: Store, policy: Policy, query: SuggestionQuery): Promise<Suggestions> {
  const { least = 3, machine = { cwd: "/workspace", home: "/home/user" }, refusals = new RefusalIndex() } = query;
  const candidates = new Candidates();
  const places = new Map<string, Machine>();
  let asked = 0;
  for await (const [round, call, approved] of questions(store, query)) {
    asked += 1;
    if (!approved) continue;
    const judgement = await judgeAgain(store, policy, round, call);
    candidates.add(judgement);
    const cwd = workspaceIn(judgement);
    if (places.size < MAX_PLACES) places.set(cwd, { cwd, home: round.run.home });
  }
  const proposed = await compileRules(candidates.choose(least).slice(0, MAX_CANDIDATES));
  if (proposed.size === 0) return { suggestions: [], saved: 0, questions: asked };
  await dropRefused(store, policy, proposed, { rounds: await refusals.rounds(store), places: [...places.values()] });
  for await (const { calls } of askedRounds(store, undefined, query.mostRounds))
    for (const call of calls) dropRevealing(proposed, call);
  await dropContradicted(policy, proposed, machine);
  for (const text of candidates.coveredBy(new Set(proposed.keys()))) proposed.delete(text);
  const savings = proposed.size > 0 ? await savingsOf(store, policy, proposed, query) : [];
  return { ...worthwhile(savings, least), questions: asked };
}
