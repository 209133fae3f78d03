// The reasons for which a rule that recurs is not suggested after all.
import type { JudgedCall } from "../../policy/judge.js";
import { allowsPart, matchesCall } from "../../policy/match-rule.js";
import type { Policy } from "../../policy/policy.js";
import type { Rule } from "../../policy/rule.js";
import { indexRules } from "../../policy/rule-index.js";
import { type Machine, runTests, tryCall } from "../../policy/run-tests.js";
import { erasedRefusals } from "../../store/erased-refusals.js";
import { pastRounds } from "../../store/past-rounds.js";
import type { Store } from "../../store/store.js";
import { secretsOf } from "../round/scrub.js";
import { workspaceIn } from "./candidates.js";
import { answerTo, judgeAgain } from "./past-calls.js";

/** By their text. */
export type Proposed = Map<string, Rule>;

/** A shorter one is found in any text. */
const SHORTEST_SECRET = 4;

export function withRules(policy: Policy, rules: Iterable<Rule>): Policy {
  return { ...policy, rules: indexRules([...policy.rules.all, ...rules]) };
}

/** Meeting one part is enough: several rules, or a later one, could allow the rest of the call. */
function touches(rule: Rule, call: JudgedCall, workspace: string): boolean {
  const { target } = rule;
  if (!target) return matchesCall(rule, call, false) !== "no";
  return call.footprint?.parts.some((part) => allowsPart(target, part, call, workspace)) ?? false;
}

/** Every refusal counts, whenever and wherever it was, whoever may see it, and also one by an approver in code. */
export async function dropRefused(
  store: Store,
  policy: Policy,
  proposed: Proposed,
  signal?: AbortSignal,
): Promise<void> {
  for await (const round of pastRounds(store, { asked: true, signal })) {
    for (const call of round.calls) {
      const { answer = "approved" } = answerTo(round, call) ?? {};
      const refused = answer !== "approved" && (await judgeAgain(store, policy, round, call));
      const secrets = secretsOf(call).filter(({ length }) => length >= SHORTEST_SECRET);
      for (const [text, rule] of refused || secrets.length > 0 ? proposed : [])
        if (
          (refused && touches(rule, refused.call, workspaceIn(refused))) ||
          secrets.some((secret) => text.includes(secret))
        )
          proposed.delete(text);
    }
    if (proposed.size === 0) return;
  }
}

/** The audit trail does not say where a call was made, so it is tried in each place that the rules were learnt in. */
export async function dropErased(store: Store, policy: Policy, proposed: Proposed, places: Machine[]): Promise<void> {
  if (proposed.size === 0) return;
  for await (const refused of erasedRefusals(store)) {
    for (const place of places) {
      const { call } = await tryCall(policy, { ...refused, effect: "irreversible", risk: "medium" }, place);
      for (const [text, rule] of proposed) if (touches(rule, call, place.cwd)) proposed.delete(text);
    }
  }
}

/** A policy whose own tests fail does not load. */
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
