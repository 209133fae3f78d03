import type { CommandPart, Part } from "../core/footprint.js";
import type { Finding, Mode } from "../core/policy.js";
import { allowByKind, type KindAnswer, type KindTerms } from "./allow-by-kind.js";
import { namesInner } from "./command-pattern.js";
import { confinedPart, isConfined } from "./confinement.js";
import type { JudgedCall, Ruling } from "./judged-call.js";
import { allowsPart, matchesCall, meetsPart } from "./match-rule.js";
import { type ModeAnswer, modeOnPart, modeOnTool, needsNoRule } from "./modes.js";
import type { Policy } from "./policy.js";
import type { Rule } from "./rule.js";
import { rulesForPart, rulesForTool } from "./rule-index.js";
import { starsCover } from "./star-limits.js";
import type { Workspace } from "./workspace.js";

/** What one layer judges by. */
interface Terms {
  policy: Policy | undefined;
  /** Each has its say. */
  modes: Mode[];
  workspace: Workspace;
  /** The footprint tells this layer what the call does. If not, its parts can only meet stricter rules. */
  hasFootprint: boolean;
  /** The sandbox answers for what cannot be read, so only a rule that it might meet asks about it. */
  contained: boolean;
}

const FAILED_CONDITION = "Its condition could not be evaluated for this call, which counts as a match.";
const MIGHT_MEET = "Something that is only known when it runs might meet this rule.";

export function judgeLayer(terms: Terms, call: JudgedCall): Ruling[] {
  const { policy, hasFootprint } = terms;
  const rulings: Ruling[] = [];
  let allowance: Rule | undefined;
  const unevaluated = new Set<Rule>();
  for (const rule of policy ? rulesForTool(policy.rules, call.tool.name) : []) {
    const match = matchesCall(rule, call, hasFootprint);
    if (rule.level === "allow" && match === "maybe") unevaluated.add(rule);
    else if (rule.level === "allow") allowance ??= match === "yes" ? rule : undefined;
    else if (match !== "no")
      rulings.push(byRule(terms, rule, undefined, match === "maybe" ? FAILED_CONDITION : undefined));
  }

  const parts = call.footprint?.parts ?? [];
  if (!hasFootprint || parts.length === 0) {
    const effect = hasFootprint ? "read" : call.tool.effect;
    rulings.push(...settle(terms, undefined, rulings.length > 0, allowance, (mode) => modeOnTool(mode, effect)));
  }

  /** For each command, the allow rules that cover it. */
  const allowing: Rule[][] = [];
  for (const [index, part] of parts.entries()) {
    const candidates = policy ? rulesForPart(policy.rules, part) : [];
    const stricter = stricterRulings(terms, call, candidates, part, index);
    for (const ruling of stricter) rulings.push(ruling);
    if (!hasFootprint) continue;
    const parents = (part.parent !== undefined && allowing[part.parent]) || [];
    const reaches = (rule: Rule): boolean => starsCover(rule, part, call, terms.workspace);
    if (part.guessed) {
      // A guess needs no allowance, unless it lies beyond the `*` of the rules that allow its command.
      const bound = part.kind === "write" || part.kind === "command" ? inheritedRules(part, parents) : [];
      allowing[index] = bound.filter(reaches);
      if (bound.length === 0 || bound.some(reaches)) continue;
    }
    const matching = allowRules(terms, call, candidates, part, parents, unevaluated);
    const rules = matching.filter(reaches);
    const needsKinds = rules.length === 0 && part.kind === "command";
    const byKind = needsKinds ? judgeKinds(terms, call, part, unevaluated) : undefined;
    if (byKind?.rule) rules.push(byKind.rule);
    allowing[index] = rules;
    // `judge` speaks for what cannot be read at all, whatever the rules say.
    const decided = stricter.length > 0 || (part.kind === "unreadable" && !part.access && !terms.contained);
    const byMode = (mode: Mode): ModeAnswer => {
      if (mode === "sandbox" && isConfined(call)) return confinedPart(part, call, terms.workspace, policy?.kinds ?? {});
      const answer = byKind?.inspects ? modeOnTool(mode, "read") : modeOnPart(mode, part, terms.workspace);
      return answer.level === "ask" && byKind?.reason ? { level: "ask", reason: byKind.reason } : answer;
    };
    const settled = settle(terms, index, decided, rules[0] ?? allowance, byMode, part);
    for (const { finding } of settled)
      if (finding.level === "ask" && matching[0])
        finding.reason = `The * of "${matching[0].label}" does not cover this${finding.reason ? `: ${finding.reason}` : "."}`;
    rulings.push(...settled);
  }
  noteUnevaluated(rulings, unevaluated);
  return rulings;
}

function judgeKinds(
  terms: Terms,
  call: JudgedCall,
  command: CommandPart,
  unevaluated: Set<Rule>,
): KindAnswer | undefined {
  const { policy, workspace, modes } = terms;
  if (!policy || command.standing === "passive" || (policy.rules.allowedKinds.length === 0 && !policy.kinds.inspect))
    return undefined;
  const rules: KindTerms["rules"] = new Map();
  for (const rule of policy.rules.allowedKinds) {
    const match = matchesCall(rule, call, terms.hasFootprint);
    if (match === "maybe") unevaluated.add(rule);
    if (match === "yes" && rule.target?.kind === "Does") rules.set(rule.target.does, rule);
  }
  const allowsAnyway = (part: Part): boolean =>
    allowRules(terms, call, rulesForPart(policy.rules, part), part, [], unevaluated).some((rule) =>
      starsCover(rule, part, call, workspace),
    ) ||
    (part.kind !== "command" && modes.every((mode) => modeOnPart(mode, part, workspace).level === "allow"));
  return allowByKind(
    { parts: call.footprint?.parts ?? [], workspace, own: policy.kinds, rules, allowsAnyway },
    command,
  );
}

/** Where a mode asks, the card says which allow rules did not apply because their conditions failed. */
function noteUnevaluated(rulings: Ruling[], rules: Set<Rule>): void {
  const finding = rules.size > 0 && rulings.find((each) => !each.terms && each.finding.level !== "allow")?.finding;
  if (!finding) return;
  const notes = [...rules].map(({ label }) => `The condition of "${label}" could not be evaluated for this call.`);
  finding.reason = [...notes, finding.reason].join(" ").trim();
}

function stricterRulings(terms: Terms, call: JudgedCall, candidates: Rule[], part: Part, index: number): Ruling[] {
  const rulings: Ruling[] = [];
  const asksAnyway = !terms.contained && part.kind === "unreadable" && !part.access && !part.guessed;
  let doubted = false;
  for (const rule of candidates) {
    if (rule.level === "allow" || !rule.target) continue;
    const match = meetsPart(rule.target, part, call, terms.workspace, terms.policy?.kinds);
    // One doubt is enough to ask. Only a requirement or a deadline adds to it.
    if (
      match === "no" ||
      (match === "maybe" && (asksAnyway || doubted) && !(rule.requirement ?? rule.expiresInMs ?? rule.remindMs))
    )
      continue;
    const condition = matchesCall(rule, call, terms.hasFootprint);
    if (condition === "no") continue;
    const notes = [condition === "maybe" && FAILED_CONDITION, match === "maybe" && MIGHT_MEET];
    const ruling = byRule(terms, rule, index, notes.filter(Boolean).join(" ") || undefined);
    if (match === "maybe" && rule.level === "deny") ruling.finding.level = "ask";
    doubted ||= match === "maybe";
    ruling.uncertain = match === "maybe";
    rulings.push(ruling);
  }
  return rulings;
}

function allowRules(
  terms: Terms,
  call: JudgedCall,
  candidates: Rule[],
  part: Part,
  parents: Rule[],
  unevaluated: Set<Rule>,
): Rule[] {
  const own = candidates.filter((rule) => {
    if (rule.level !== "allow" || !rule.target || !allowsPart(rule.target, part, call, terms.workspace)) return false;
    const match = matchesCall(rule, call, terms.hasFootprint);
    if (match === "maybe") unevaluated.add(rule);
    return match === "yes";
  });
  const inherited = inheritedRules(part, parents);
  return inherited.length > 0 ? own.concat(inherited) : own;
}

/** An allowed command's operands are allowed with it. A command that it runs is only if the rule spells that out. */
function inheritedRules(part: Part, parents: Rule[]): Rule[] {
  return parents.filter(
    ({ target }) =>
      part.kind !== "command" ||
      (target?.kind === "Shell" && target.commands.some((pattern) => namesInner(pattern, part))),
  );
}

/** What an allow rule or the modes say. A mode's denial stands even where a rule has decided. */
function settle(
  terms: Terms,
  index: number | undefined,
  decided: boolean,
  allowance: Rule | undefined,
  ask: (mode: Mode) => ModeAnswer,
  part?: Part,
): Ruling[] {
  const rulings = !decided && allowance ? [byRule(terms, allowance, index)] : [];
  for (const mode of terms.modes) {
    if ((decided || allowance) && mode !== "plan") continue;
    const { level, reason } = ask(mode);
    if ((decided || allowance) && level !== "deny") continue;
    const free = part && needsNoRule(part, terms.workspace);
    const line = !free && mode === terms.policy?.mode ? terms.policy.modeLine : undefined;
    rulings.push({
      finding: finding(terms, { level, rule: free ? "built-in: needs no rule" : `mode: ${mode}` }, line, index, reason),
      uncertain: part?.kind === "unreadable",
    });
  }
  return rulings;
}

function byRule(terms: Terms, rule: Rule, index: number | undefined, note?: string): Ruling {
  const reason = note && rule.reason ? `${note} ${rule.reason}` : (note ?? rule.reason);
  return { finding: finding(terms, { level: rule.level, rule: rule.label }, rule.line, index, reason), terms: rule };
}

function finding({ policy }: Terms, start: Finding, line?: number, part?: number, reason?: string): Finding {
  if (line !== undefined && policy?.source.file) {
    start.file = policy.source.file;
    start.line = line;
  }
  if (reason !== undefined) start.reason = reason;
  if (part !== undefined) start.part = part;
  return start;
}
