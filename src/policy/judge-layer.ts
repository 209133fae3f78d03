import type { CommandPart, Part } from "../core/footprint.js";
import { type Finding, type Mode, ruleName } from "../core/policy.js";
import { allowByKind, type KindContext, type KindVerdict } from "./allow-by-kind.js";
import { namesInner } from "./command-pattern.js";
import { confinedPart, isConfined } from "./confinement.js";
import type { JudgedCall, PartialVerdict } from "./judged-call.js";
import { allowsPart, matchesCall, meetsPart } from "./match-rule.js";
import { type ModeVerdict, modeOnPart, modeOnTool, needsNoRule } from "./modes.js";
import type { Policy } from "./policy.js";
import type { Rule } from "./rule.js";
import { rulesForPart, rulesForTool } from "./rule-index.js";
import { starsCover } from "./star-limits.js";
import type { Workspace } from "./workspace.js";

/** What one layer judges by. */
interface LayerContext {
  policy: Policy | undefined;
  /** The policy's mode and the run's. Each judges the call, and the strictest verdict wins. */
  modes: Mode[];
  workspace: Workspace;
  /** The footprint tells this layer what the call does. If not, its parts can only meet stricter rules. */
  hasFootprint: boolean;
  /** The call runs in the sandbox, so an unreadable part asks only if it might match a stricter rule. */
  contained: boolean;
}

const FAILED_CONDITION = "Its condition could not be evaluated for this call, which counts as a match.";
const MIGHT_MEET = "Something that is only known when it runs might meet this rule.";

export function judgeLayer(terms: LayerContext, call: JudgedCall): PartialVerdict[] {
  const { policy, hasFootprint } = terms;
  const partials: PartialVerdict[] = [];
  let allowRule: Rule | undefined;
  const unevaluated = new Set<Rule>();
  for (const rule of policy ? rulesForTool(policy.rules, call.tool.name) : []) {
    const match = matchesCall(rule, call, hasFootprint);
    if (rule.level === "allow" && match === "maybe") unevaluated.add(rule);
    else if (rule.level === "allow") allowRule ??= match === "yes" ? rule : undefined;
    else if (match !== "no")
      partials.push(byRule(terms, rule, undefined, match === "maybe" ? FAILED_CONDITION : undefined));
  }

  const parts = call.footprint?.parts ?? [];
  if (!hasFootprint || parts.length === 0) {
    const effect = hasFootprint ? "read" : call.tool.effect;
    partials.push(
      ...judgeByAllowOrMode(terms, undefined, partials.length > 0, allowRule, (mode) => modeOnTool(mode, effect)),
    );
  }

  /** For each command, the allow rules that cover it. */
  const allowing: Rule[][] = [];
  for (const [index, part] of parts.entries()) {
    const candidates = policy ? rulesForPart(policy.rules, part) : [];
    const stricter = judgeStricterRules(terms, call, candidates, part, index);
    for (const partial of stricter) partials.push(partial);
    if (!hasFootprint) continue;
    const parents = (part.parent !== undefined && allowing[part.parent]) || [];
    const reaches = (rule: Rule): boolean => starsCover(rule, part, call, terms.workspace);
    if (part.guessed) {
      // A guessed part needs no allow rule, unless the `*` of the rules that allow its command does not cover it.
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
    // `judge` already asks about a part that cannot be read at all, whatever the rules say.
    const decided = stricter.length > 0 || (part.kind === "unreadable" && !part.access && !terms.contained);
    const byMode = (mode: Mode): ModeVerdict => {
      if (mode === "sandbox" && isConfined(call)) return confinedPart(part, call, terms.workspace, policy?.kinds ?? {});
      const answer = byKind?.inspects ? modeOnTool(mode, "read") : modeOnPart(mode, part, terms.workspace);
      return answer.level === "ask" && byKind?.reason ? { level: "ask", reason: byKind.reason } : answer;
    };
    const byAllowOrMode = judgeByAllowOrMode(terms, index, decided, rules[0] ?? allowRule, byMode, part);
    for (const { finding } of byAllowOrMode)
      if (finding.level === "ask" && matching[0])
        finding.reason = `The * of "${matching[0].label}" does not cover this${finding.reason ? `: ${finding.reason}` : "."}`;
    partials.push(...byAllowOrMode);
  }
  noteUnevaluated(partials, unevaluated);
  return partials;
}

function judgeKinds(
  terms: LayerContext,
  call: JudgedCall,
  command: CommandPart,
  unevaluated: Set<Rule>,
): KindVerdict | undefined {
  const { policy, workspace, modes } = terms;
  if (!policy || command.standing === "passive" || (policy.rules.allowedKinds.length === 0 && !policy.kinds.inspect))
    return undefined;
  const rules: KindContext["rules"] = new Map();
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
function noteUnevaluated(partials: PartialVerdict[], rules: Set<Rule>): void {
  const finding = rules.size > 0 && partials.find((each) => !each.terms && each.finding.level !== "allow")?.finding;
  if (!finding) return;
  const notes = [...rules].map(({ label }) => `The condition of "${label}" could not be evaluated for this call.`);
  finding.reason = [...notes, finding.reason].join(" ").trim();
}

function judgeStricterRules(
  terms: LayerContext,
  call: JudgedCall,
  candidates: Rule[],
  part: Part,
  index: number,
): PartialVerdict[] {
  const partials: PartialVerdict[] = [];
  const asksAnyway = !terms.contained && part.kind === "unreadable" && !part.access && !part.guessed;
  let hasMaybe = false;
  for (const rule of candidates) {
    if (rule.level === "allow" || !rule.target) continue;
    const match = meetsPart(rule.target, part, call, terms.workspace, terms.policy?.kinds);
    // One rule that might match is enough to ask. Another counts only if it brings approvers or a deadline.
    if (
      match === "no" ||
      (match === "maybe" && (asksAnyway || hasMaybe) && !(rule.requirement ?? rule.expiresInMs ?? rule.remindMs))
    )
      continue;
    const condition = matchesCall(rule, call, terms.hasFootprint);
    if (condition === "no") continue;
    const notes = [condition === "maybe" && FAILED_CONDITION, match === "maybe" && MIGHT_MEET];
    const partial = byRule(terms, rule, index, notes.filter(Boolean).join(" ") || undefined);
    if (match === "maybe" && rule.level === "deny") partial.finding.level = "ask";
    hasMaybe ||= match === "maybe";
    partial.uncertain = match === "maybe";
    partials.push(partial);
  }
  return partials;
}

function allowRules(
  terms: LayerContext,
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
function judgeByAllowOrMode(
  terms: LayerContext,
  index: number | undefined,
  decided: boolean,
  allowRule: Rule | undefined,
  ask: (mode: Mode) => ModeVerdict,
  part?: Part,
): PartialVerdict[] {
  const partials = !decided && allowRule ? [byRule(terms, allowRule, index)] : [];
  for (const mode of terms.modes) {
    if ((decided || allowRule) && mode !== "plan") continue;
    const { level, reason } = ask(mode);
    if ((decided || allowRule) && level !== "deny") continue;
    const free = part && needsNoRule(part, terms.workspace);
    const line = !free && mode === terms.policy?.mode ? terms.policy.modeLine : undefined;
    const start: Finding = free
      ? { level, rule: ruleName("built-in", "needs no rule") }
      : { level, rule: ruleName("mode", mode), byMode: true };
    partials.push({
      finding: finding(terms, start, line, index, reason),
      uncertain: part?.kind === "unreadable",
    });
  }
  return partials;
}

function byRule(terms: LayerContext, rule: Rule, index: number | undefined, note?: string): PartialVerdict {
  const reason = note && rule.reason ? `${note} ${rule.reason}` : (note ?? rule.reason);
  return { finding: finding(terms, { level: rule.level, rule: rule.label }, rule.line, index, reason), terms: rule };
}

function finding({ policy }: LayerContext, start: Finding, line?: number, part?: number, reason?: string): Finding {
  if (line !== undefined && policy?.source.file) {
    start.file = policy.source.file;
    start.line = line;
  }
  if (reason !== undefined) start.reason = reason;
  if (part !== undefined) start.part = part;
  return start;
}
