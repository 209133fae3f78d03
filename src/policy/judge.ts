import { posix } from "node:path";
import type { Binding, Bindings, WatchedPath } from "../core/footprint.js";
import { type Finding, LEVELS, type Mode, type OnAsk, ruleName, type Verdict } from "../core/policy.js";
import { bindingFor, isBuiltIn, onlyReads } from "../footprint/bindings.js";
import { judgeBuiltInRules } from "./built-in-rules.js";
import { isContained, judgeUnconfined } from "./confinement.js";
import { judgeLayer } from "./judge-layer.js";
import type { JudgedCall, PartialVerdict } from "./judged-call.js";
import type { Layer } from "./layers.js";
import { workspaceFor } from "./workspace.js";

export type { JudgedCall } from "./judged-call.js";
export type { Layer } from "./layers.js";
export { workspaceRoot as workspaceOf } from "./workspace.js";

/** What `readFootprint` needs to know of the layers. A later one may bind only a tool that is not yet bound. */
export function footprintTerms(layers: Layer[]): { bindings: Bindings; watched: WatchedPath[] } {
  let bindings = layers[0]?.policy?.bindings ?? {};
  for (const { policy } of layers.slice(1)) {
    const added = Object.entries(policy?.bindings ?? {}).filter(([tool]) => !bindingFor(tool, bindings));
    bindings = { ...bindings, ...Object.fromEntries(added) };
  }
  const watched = layers.flatMap(({ policy, cwd }) =>
    (policy?.watched ?? []).map((path) =>
      cwd && path.root[0] === "." ? { ...path, root: posix.resolve(cwd, path.root) } : path,
    ),
  );
  return { bindings, watched };
}

export function judge(layers: Layer[], call: JudgedCall): Verdict {
  const modes = layers.map(modesOf);
  const everyMode = modes.reduce((all, each) => all.concat(each), []);
  const contained = isContained(call, everyMode);
  const began = layers[0]?.cwd ?? call.run.cwd;
  const partials = call.footprint ? judgeBuiltInRules(call, policyFiles(layers), contained, began) : [];
  if (!contained) addUnreadable(partials, call);
  partials.push(...judgeUnconfined(call, everyMode));
  let workspace = workspaceFor(undefined, call.run.cwd, call);
  let hasFootprint = false;
  for (const [depth, layer] of layers.entries()) {
    const { policy, onAsk, cwd } = layer;
    if (policy) workspace = workspaceFor(policy, cwd ?? call.run.cwd, call);
    // A binding that only a child gives must not turn its parent's `refund` into a harmless read.
    const binding = call.footprint && bindingFor(call.tool.name, policy?.bindings ?? {});
    // Nor does a child's binding replace a guessed one, whose parts all stay guesses.
    hasFootprint ||=
      binding !== undefined && !binding.guessed && !call.footprint?.parts[0]?.guessed && !onlySharesName(call, binding);
    const terms = { policy, modes: modes[depth] ?? [], workspace, hasFootprint, contained };
    const own = judgeLayer(terms, call);
    for (const ancestor of layer.ancestors ?? [])
      addNew(own, judgeLayer(terms, { ...call, run: { ...call.run, ...ancestor } }));
    for (const partial of own) partials.push(depth > 0 ? applyOnAsk(partial, onAsk) : partial);
  }
  return verdictOf(partials);
}

/** The tool declares that it changes something, and the built-in tool of its name only reads. So it is another tool. */
function onlySharesName({ tool }: JudgedCall, binding: Binding): boolean {
  const changes = tool.effect === "reversible" || (tool.effect === "irreversible" && !tool.effectAssumed);
  return changes && isBuiltIn(binding) && onlyReads(binding);
}

function addNew(partials: PartialVerdict[], more: PartialVerdict[]): void {
  const keyOf = ({ finding, terms }: PartialVerdict): string =>
    JSON.stringify([finding, terms?.requirement, terms?.expiresInMs, terms?.remindMs]);
  const known = new Set(partials.map(keyOf));
  for (const partial of more) if (!known.has(keyOf(partial))) partials.push(partial);
}

function modesOf({ policy, mode }: Layer, depth: number): Mode[] {
  const replaced = mode !== undefined && (mode === policy?.mode || (depth === 0 && policy?.modes.includes(mode)));
  return [replaced ? undefined : policy?.mode, mode].filter((each) => each !== undefined);
}

function policyFiles(layers: Layer[]): string[] {
  const files: string[] = [];
  for (const { policy } of layers) {
    const { file, target } = policy?.source ?? {};
    if (file !== undefined) files.push(file);
    if (target !== undefined) files.push(target);
  }
  return files;
}

function addUnreadable(partials: PartialVerdict[], { footprint }: JudgedCall): void {
  footprint?.parts.forEach((part, index) => {
    if (part.kind !== "unreadable" || part.access || part.guessed) return;
    const finding: Finding = {
      level: "ask",
      rule: ruleName("built-in", "what cannot be read"),
      reason: part.cause,
      part: index,
    };
    partials.push({ finding, uncertain: true });
  });
}

function applyOnAsk(partial: PartialVerdict, onAsk: OnAsk = "parent"): PartialVerdict {
  const { finding, uncertain } = partial;
  if (finding.level !== "ask" || onAsk === "parent" || (onAsk === "allow" && uncertain)) return partial;
  return { finding: { ...finding, level: onAsk, rule: `${finding.rule} (onAsk: ${onAsk})` } };
}

const STRICTEST_FIRST = LEVELS.toReversed();

function verdictOf(partials: PartialVerdict[]): Verdict {
  const findings: Finding[] = [];
  for (const level of STRICTEST_FIRST)
    for (const { finding } of partials) if (finding.level === level) findings.push(finding);
  if (findings.length === 0) findings.push({ level: "ask", rule: ruleName("built-in", "no policy") });
  const verdict: Verdict = { level: findings[0]?.level ?? "ask", findings, requirements: [] };
  for (const { finding, terms, uncertain, ungrantable } of partials) {
    const { requirement, expiresInMs, remindMs } = terms ?? {};
    if (requirement && !verdict.requirements.some((each) => isSameRequirement(each, requirement)))
      verdict.requirements.push(requirement);
    if (expiresInMs !== undefined) verdict.expiresInMs = Math.min(expiresInMs, verdict.expiresInMs ?? expiresInMs);
    if (remindMs !== undefined) verdict.remindMs = Math.min(remindMs, verdict.remindMs ?? remindMs);
    if (uncertain && finding.level !== "allow") verdict.ungrantable = UNGRANTABLE;
    if (ungrantable) verdict.ungrantable = ungrantable;
  }
  return verdict;
}

const UNGRANTABLE = "Part of this call is only known when it runs, so it cannot be allowed for next time.";

function isSameRequirement(a: Verdict["requirements"][number], b: Verdict["requirements"][number]): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
