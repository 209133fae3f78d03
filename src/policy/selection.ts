// Budgets and sources select whole calls, with a rule's selectors.
import type { Part } from "../core/footprint.js";
import { bindingFor } from "../footprint/bindings.js";
import type { JudgedCall } from "./judged-call.js";
import type { Layer } from "./layers.js";
import { allowsPart, matchesCall, meetsPart } from "./match-rule.js";
import type { Rule } from "./rule.js";
import { workspaceFor } from "./workspace.js";

/** The call as it was made, and as each ancestor would have made it, so that a sub-agent cannot escape a `run.agent` selector. */
export function asEachRun({ ancestors = [] }: Layer, call: JudgedCall): JudgedCall[] {
  return [call, ...ancestors.map((ancestor) => ({ ...call, run: { ...call.run, ...ancestor } }))];
}

function hasFootprint({ policy }: Layer, { tool, footprint }: JudgedCall): boolean {
  const binding = footprint && bindingFor(tool.name, policy?.bindings ?? {});
  return binding !== undefined && !binding.guessed && !footprint?.parts[0]?.guessed;
}

/** Matches widely, as a stricter rule does: a call that might match is selected. */
export function mightSelect(rules: Rule[], layer: Layer, call: JudgedCall): boolean {
  return rules.some((rule) => {
    const { target } = rule;
    if (matchesCall(rule, call, hasFootprint(layer, call)) === "no") return false;
    if (!target) return true;
    const workspace = workspaceFor(layer.policy, layer.cwd ?? call.run.cwd, call);
    return call.footprint?.parts.some((part) => meetsPart(target, part, call, workspace, layer.policy?.kinds) !== "no");
  });
}

/** Matches narrowly, as an allow rule does. The rules must cover the whole call, so a pipeline cannot mix in other text. */
export function surelySelects(rules: Rule[], layer: Layer, call: JudgedCall): boolean {
  const known = hasFootprint(layer, call);
  const matching = rules.filter((rule) => matchesCall(rule, call, known) === "yes");
  if (matching.some(({ target }) => !target)) return true;
  const workspace = workspaceFor(layer.policy, layer.cwd ?? call.run.cwd, call);
  const parts = call.footprint?.parts ?? [];
  const isCovered = (part: Part): boolean =>
    (part.kind !== "command" && part.kind !== "unreadable" && part.parent !== undefined) ||
    matching.some(({ target }) => target && allowsPart(target, part, call, workspace));
  return known && parts.length > 0 && parts.every(isCovered);
}
