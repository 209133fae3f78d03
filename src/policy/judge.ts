import { posix } from "node:path";
import { parseDuration } from "../core/duration.js";
import type { Footprint } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import { type Finding, LEVELS, type Level, type Mode, type OnAsk, type Verdict } from "../core/policy.js";
import { RISKS, type ToolDefinition } from "../core/tool.js";
import type { Policy } from "./policy.js";

export interface Layer {
  policy?: Policy;
  mode?: Mode;
  onAsk?: OnAsk;
}

export interface JudgedCall {
  tool: ToolDefinition;
  args: JsonObject;
  footprint?: Footprint;
  run: { owner: string; thread: string; agent?: string; cwd: string; home: string; permissions: JsonObject };
  storePaths: string[];
}

export function workspaceOf(policy: Policy, cwd: string): string {
  return policy.source.file ? posix.dirname(policy.source.file) : cwd;
}

export function judge(layers: Layer[], call: JudgedCall): Verdict {
  const { tool } = call;
  const verdict: Verdict = { level: "allow", findings: [], requirements: [] };
  for (const [depth, { policy, mode, onAsk }] of layers.entries()) {
    const rules = (policy?.rules ?? []).filter(
      ({ tool: name, effect, risk }) =>
        (!name || (name.endsWith("*") ? tool.name.startsWith(name.slice(0, -1)) : name === tool.name)) &&
        (!effect || effect === tool.effect) &&
        (!risk || RISKS.indexOf(tool.risk) >= RISKS.indexOf(risk)),
    );
    const findings: Finding[] = [];
    for (const {
      level,
      tool: name,
      effect,
      risk,
      reason,
      expiresIn,
      approvers,
      quorum = 1,
      notOwner = false,
    } of rules) {
      const rule = `${level}: ${name ?? effect ?? risk}`;
      findings.push({ level, rule, ...(reason ? { reason } : {}) });
      if (level === "require")
        verdict.requirements.push({ rule, quorum, notOwner, ...(approvers ? { approvers: [approvers].flat() } : {}) });
      if (expiresIn) verdict.expiresInMs = Math.min(verdict.expiresInMs ?? Infinity, parseDuration(expiresIn) ?? 0);
    }
    const alone = depth === 0 && mode && policy?.modes.includes(mode);
    for (const each of [alone ? undefined : policy?.mode, mode]) {
      const level = each && modeLevel(each, !call.footprint && tool.effect === "read");
      if (level && (rules.length === 0 || level === "deny")) findings.push({ level, rule: `mode: ${each}` });
    }
    for (const finding of findings)
      verdict.findings.push(
        finding.level === "ask" && onAsk && onAsk !== "parent" ? { ...finding, level: onAsk } : finding,
      );
  }
  verdict.findings.sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
  return { ...verdict, level: verdict.findings[0]?.level ?? "ask" };
}

function modeLevel(mode: Mode, reads: boolean): Level {
  if (mode === "open" || (reads && mode !== "manual")) return "allow";
  return mode === "plan" ? "deny" : "ask";
}
