import { relative } from "node:path";
import type { Part } from "../../core/footprint.js";
import type { Finding } from "../../core/policy.js";
import { cardBudgetOf } from "../../policy/budgets.js";
import type { Trial } from "../../policy/run-tests.js";
import { clip, visible } from "../../text/visible.js";
import { describeCardBudget } from "../../wording/budgets.js";
import { describePart } from "../../wording/footprints.js";
import { sourceLine } from "../../wording/sources.js";

export function verdictData({ call, verdict, charges, sources }: Trial): object {
  const { level, findings, requirements, ungrantable } = verdict;
  const parts = (call.footprint?.parts ?? []).map((part) => ({
    kind: part.kind,
    text: describePart(part),
    ...(part.kind === "command" && { kinds: part.does?.kinds, does: part.does?.summary, scripts: part.scripts }),
  }));
  return {
    verdict: level === "require" ? "ask" : level,
    ...(level === "require" && { required: true, requirements }),
    ...(ungrantable && { ungrantable }),
    ...(charges.length > 0 && { budgets: charges.map(cardBudgetOf) }),
    ...(sources.length > 0 && { sources }),
    findings: findings.map(({ byMode: _, ...finding }) => finding),
    parts,
  };
}

/** The verdict, then each part with what was said of it. */
export function explain({ call, verdict, charges, sources }: Trial): string[] {
  const byPart = new Map<number | undefined, Finding[]>();
  for (const finding of verdict.findings) byPart.set(finding.part, [...(byPart.get(finding.part) ?? []), finding]);
  const section = (title: string, findings: Finding[] = [], notes: string[] = []): string[] =>
    findings[0]
      ? [
          `  ${findings[0].level.padEnd(8)} ${clip(title, 300)}`,
          ...[...notes, ...findings.map(grounds)].map((line) => `           ${line}`),
        ]
      : [];
  const parts = (call.footprint?.parts ?? []).flatMap((part, index) =>
    section(describePart(part), byPart.get(index), notesOn(part)),
  );
  const heading = verdict.level === "require" ? "ask (a person is required every time)" : verdict.level;
  const budgets = charges.map((charge) => `  budget   ${describeCardBudget(cardBudgetOf(charge))}`);
  const marks = sources.map((each) => `  ${each.vouched ? "vouched" : "check  "}  ${sourceLine(each)}`);
  return [heading, ...section("the whole call", byPart.get(undefined)), ...parts, ...budgets, ...marks].map(visible);
}

function notesOn(part: Part): string[] {
  if (part.kind !== "command") return [];
  const { summary, kinds = [] } = part.does ?? {};
  const rules = kinds.map((kind) => `Does(${kind})`).join(", ");
  const scripts = (part.scripts ?? []).flatMap(({ name, file, text }) => [
    `script ${name} in ${relative(process.cwd(), file)}:`,
    ...text.split("\n").map((line) => `  ${line}`),
  ]);
  return [...(summary ? [rules ? `${summary}: ${rules}` : summary] : []), ...scripts];
}

function grounds({ rule, file, line, reason }: Finding): string {
  return `${rule}${file ? ` (${relative(process.cwd(), file)}:${line})` : ""}${reason ? ` - ${reason}` : ""}`;
}
