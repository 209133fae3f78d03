// The reasons for which a rule that recurs is not suggested after all.

import type { CallState } from "../ledger/machine/state.js";
import { secretsOf } from "../ledger/secrets.js";
import { findRound } from "../ledger/storage/rounds.js";
import type { JudgedCall } from "../policy/judge.js";
import { allowsPart, matchesCall } from "../policy/match-rule.js";
import type { Policy } from "../policy/policy.js";
import type { Rule } from "../policy/rule.js";
import { indexRules } from "../policy/rule-index.js";
import { type Machine, runTests, tryCall } from "../policy/run-tests.js";
import { workspaceFor } from "../policy/workspace.js";
import { refusalsInEvents } from "../store/refusals.js";
import type { Store } from "../store/store.js";
import { workspaceIn } from "./candidates.js";
import { answerTo, judgeAgain } from "./past-calls.js";

/** By their text. */
export type Proposed = Map<string, Rule>;

/** A shorter secret would be found by chance in any rule. */
const SHORTEST_SECRET = 4;

export function withRules(policy: Policy, rules: Iterable<Rule>): Policy {
  return { ...policy, rules: indexRules([...policy.rules.all, ...rules]) };
}

/** A match with one part is enough: several rules, or a later one, could allow the rest of the call. */
function touches(rule: Rule, call: JudgedCall, root: string): boolean {
  const { target } = rule;
  const workspace = workspaceFor(undefined, root, call);
  if (!target) return matchesCall(rule, call, false) !== "no";
  return call.footprint?.parts.some((part) => allowsPart(target, part, call, workspace)) ?? false;
}

/** A round's refused calls, each with its workspace. */
async function* refusalsIn(
  store: Store,
  policy: Policy,
  id: string,
  places: Machine[],
): AsyncGenerator<[JudgedCall, string]> {
  const round = (await findRound(store, id))?.state;
  if (round) {
    for (const call of round.calls) {
      if ((answerTo(round, call)?.answer ?? "approved") === "approved") continue;
      const judgement = await judgeAgain(store, policy, round, call);
      yield [judgement.call, workspaceIn(judgement)];
    }
    return;
  }
  // The audit trail does not say where a call was made, so it is tried in each place that the rules were learnt in.
  for (const refused of await store.read((tx) => refusalsInEvents(tx, id)))
    for (const place of places)
      yield [(await tryCall(policy, { ...refused, effect: "irreversible", risk: "medium" }, place)).call, place.cwd];
}

/** Every refusal counts, whenever and wherever it was, whoever may see it, and also one by an approver in code. */
export async function dropRefused(
  store: Store,
  policy: Policy,
  proposed: Proposed,
  { rounds, places }: { rounds: string[]; places: Machine[] },
): Promise<void> {
  for (const round of rounds) {
    if (proposed.size === 0) return;
    for await (const [call, workspace] of refusalsIn(store, policy, round, places))
      for (const [text, rule] of proposed) if (touches(rule, call, workspace)) proposed.delete(text);
  }
}

/** Drops the rules that quote this call's secret, which another call may have had in an argument that is not secret. */
export function dropRevealing(proposed: Proposed, call: CallState): void {
  for (const secret of secretsOf(call).filter(({ length }) => length >= SHORTEST_SECRET))
    for (const text of proposed.keys()) if (text.includes(secret)) proposed.delete(text);
}

/** Drops the rules that would change the result of one of the policy's tests, since the policy would then not load. */
export async function dropContradicted(policy: Policy, proposed: Proposed, machine: Machine): Promise<void> {
  if (policy.tests.length === 0) return;
  const verdicts = async (rules: Rule[]): Promise<string> =>
    (await runTests(withRules(policy, rules), machine)).map(({ verdict }) => verdict.level).join();
  const before = await verdicts([]);
  const kept: Rule[] = [];
  for (const [text, rule] of proposed) {
    if ((await verdicts([...kept, rule])) === before) kept.push(rule);
    else proposed.delete(text);
  }
}
