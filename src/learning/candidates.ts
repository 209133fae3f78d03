// From the calls that people approved to the narrowest rules that recur among them.
import { holdsSecret } from "../core/secrets.js";
import type { Judgement } from "../ledger/judge.js";
import { type Candidate, candidatesFor } from "../policy/candidate-rules.js";
import { workspaceOf } from "../policy/judge.js";
import { type Bounds, mayBeNamed, toolRule, widenBounds } from "../policy/tool-bounds.js";
import { Tally } from "./tally.js";

export function workspaceIn({ rules, call }: Judgement): string {
  return workspaceOf(rules.policy, rules.layers[0]?.cwd ?? call.run.cwd);
}

/** For each part that asks, a chain: the rules that would cover it, narrowest first. Empty where none may be proposed. */
function ruleChainsOf(judgement: Judgement): Candidate[][] {
  const { call, assessment } = judgement;
  return assessment.verdict.findings
    .filter(({ level }) => level !== "allow")
    .map(({ part: index = -1 }) => {
      const part = call.footprint?.parts[index];
      return part && !holdsSecret(part.argument, call.tool.secrets) ? candidatesFor(part, workspaceIn(judgement)) : [];
    });
}

export class Candidates {
  readonly #chains = new Tally<{ count: number; chain: Candidate[] }>();
  readonly #tools = new Tally<{ count: number; bounds?: Bounds }>();

  /** Takes in a call that a person approved unedited. */
  add(judgement: Judgement): void {
    const { level, findings, ungrantable } = judgement.assessment.verdict;
    // An allow rule outranks only the mode.
    const byMode = findings.every((finding) => finding.level === "allow" || finding.byMode);
    if (level !== "ask" || ungrantable || !byMode) return;
    // What was approved for the sandbox is no evidence for a rule, which would also hold outside it.
    if (judgement.call.tool.sandbox) return;
    if (mayBeNamed(judgement.call)) {
      const entry = this.#tools.add(judgement.call.tool.name, {});
      entry.bounds = widenBounds(entry.bounds, judgement.call);
      return;
    }
    const chains = ruleChainsOf(judgement);
    if (chains.some((chain) => chain.length === 0)) return;
    for (const [key, chain] of new Map(chains.map((chain) => [chain.map(({ text }) => text).join(), chain])))
      this.#chains.add(key, { chain });
  }

  /** Most approved first. A wider rule is taken only for `least` approvals that no narrower one covers. */
  choose(least: number): string[] {
    const rules = new Map<string, Candidate & { chains: { count: number; chain: Candidate[] }[] }>();
    for (const entry of this.#chains.values()) {
      for (const candidate of entry.chain) {
        const rule = rules.get(candidate.text) ?? { ...candidate, chains: [] };
        rule.chains.push(entry);
        rules.set(candidate.text, rule);
      }
    }
    const sum = (entries: { count: number }[]): number => entries.reduce((total, { count }) => total + count, 0);
    const chosen = new Map<string, number>();
    for (const { text, chains } of [...rules.values()].sort((a, b) => a.width - b.width)) {
      const uncovered = chains.filter(({ chain }) => !chain.some((rule) => chosen.has(rule.text)));
      if (sum(uncovered) >= least) chosen.set(text, sum(chains));
    }
    for (const [tool, { count, bounds }] of this.#tools)
      if (bounds && count >= least) chosen.set(toolRule(tool, bounds), count);
    return [...chosen].sort(([, a], [, b]) => b - a).map(([text]) => text);
  }

  /** The rules that are redundant, because a wider one in the same set covers them. */
  coveredBy(rules: Set<string>): string[] {
    return [...this.#chains.values()].flatMap(({ chain }) =>
      chain
        .map(({ text }) => text)
        .filter((text) => rules.has(text))
        .slice(0, -1),
    );
  }
}
