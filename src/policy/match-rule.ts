import type { Part } from "../core/footprint.js";
import { RISKS } from "../core/tool.js";
import { matchesWildcard } from "../footprint/wildcard.js";
import { allowsCommand } from "./command-pattern.js";
import { allowsHost, meetsHost } from "./host-pattern.js";
import type { JudgedCall } from "./judged-call.js";
import { allowsPath, meetsPath } from "./path-rule.js";
import type { Match, Rule, Target } from "./rule.js";
import { meetsCommand } from "./wide-match.js";

const CONCERNS = { Shell: ["command"], Fetch: ["fetch"], Read: ["read", "write"], Write: ["write"] };

/** All of a rule but its target. `maybe`: its condition could not be evaluated. */
export function matchesCall(
  { level, tools, effect, risk, when }: Rule,
  call: JudgedCall,
  hasFootprint: boolean,
): Match {
  if (tools && !tools.some((tool) => matchesWildcard(tool, call.tool.name))) return "no";
  if (effect && (hasFootprint || effect !== call.tool.effect)) return "no";
  const above = risk ? RISKS.indexOf(call.tool.risk) - RISKS.indexOf(risk) : 0;
  if (level === "allow" ? above > 0 : above < 0) return "no";
  const holds = when ? when(call) : true;
  return holds === undefined ? "maybe" : holds ? "yes" : "no";
}

/** An allow rule's narrow match. */
export function allowsPart(target: Target, part: Part, call: JudgedCall, workspace: string): boolean {
  const base = { cwd: workspace, home: call.run.home };
  switch (target.kind) {
    case "Shell":
      return part.kind === "command" && target.commands.some((pattern) => allowsCommand(pattern, part, workspace));
    case "Fetch":
      return part.kind === "fetch" && allowsHost(target.host, part);
    case "Read":
      return part.kind === "read" && target.paths.some((path) => allowsPath(path, part, base));
    case "Write":
      return part.kind === "write" && target.paths.some((path) => allowsPath(path, part, base));
  }
}

/** A stricter rule's wide match. What may not be read may not be written. */
export function meetsPart(target: Target, part: Part, call: JudgedCall, workspace: string): Match {
  const access = part.kind === "unreadable" ? (part.access ?? "command") : part.kind;
  if (!CONCERNS[target.kind].includes(access)) return "no";
  if (part.kind === "unreadable") return "maybe";
  if (target.kind === "Fetch") return part.kind === "fetch" && meetsHost(target.host, part) ? "yes" : "no";
  const matches =
    target.kind === "Shell"
      ? target.commands.map((pattern) => part.kind === "command" && meetsCommand(pattern, part, call.run.home))
      : target.paths.map(
          (path) => "real" in part && meetsPath(path, part, { cwd: workspace, home: call.run.home }, call.footprint),
        );
  return matches.includes("yes") ? "yes" : matches.includes("maybe") ? "maybe" : "no";
}
