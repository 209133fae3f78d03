import type { Part } from "../core/footprint.js";
import { RISKS } from "../core/tool.js";
import { matchesWildcard } from "../footprint/wildcard.js";
import { allowsCommand } from "./command-pattern.js";
import { allowsHost, meetsHost } from "./host-pattern.js";
import type { JudgedCall, Match } from "./judged-call.js";
import { meetsKind, type OwnCommands, relationsOf } from "./kinds.js";
import { allowsPath, isExcepted, meetsPath } from "./path-rule.js";
import type { Rule, Target } from "./rule.js";
import { meetsCommand } from "./wide-match.js";
import type { Workspace } from "./workspace.js";

const CONCERNS = {
  Shell: ["command"],
  Does: ["command", "read"],
  Fetch: ["fetch"],
  Read: ["read", "write"],
  Write: ["write"],
};

/** All of a rule but its target. `maybe`: its condition could not be evaluated. */
export function matchesCall(
  { level, tools, effect, risk, when }: Rule,
  call: JudgedCall,
  hasFootprint: boolean,
): Match {
  if (tools && !tools.some((tool) => matchesWildcard(tool, call.tool.name))) return "no";
  // A footprint says more than an effect does, but what a tool declares of itself always meets a stricter rule.
  const effectCounts = !hasFootprint || (level !== "allow" && !call.tool.effectAssumed);
  if (effect && !(effectCounts && effect === call.tool.effect)) return "no";
  const above = risk ? RISKS.indexOf(call.tool.risk) - RISKS.indexOf(risk) : 0;
  if (level === "allow" ? above > 0 : above < 0) return "no";
  const holds = when ? when(call) : true;
  return holds === undefined ? "maybe" : holds ? "yes" : "no";
}

/** An allow rule's narrow match. */
export function allowsPart(target: Target, part: Part, call: JudgedCall, workspace: Workspace): boolean {
  const base = { cwd: workspace.root, home: call.run.home };
  switch (target.kind) {
    case "Shell":
      return part.kind === "command" && target.commands.some((pattern) => allowsCommand(pattern, part, workspace));
    case "Does":
      // Several of these may have to allow one command together, which `allowByKind` decides.
      return false;
    case "Fetch":
      return part.kind === "fetch" && allowsHost(target.host, part);
    case "Read":
    case "Write":
      return (
        "real" in part &&
        part.kind === (target.kind === "Read" ? "read" : "write") &&
        target.paths.some((path) => allowsPath(path, part, base, call.footprint)) &&
        !target.except?.some((path) => meetsPath(path, part, base, call.footprint) !== "no")
      );
  }
}

/** A stricter rule's wide match. What may not be read may not be written. */
export function meetsPart(
  target: Target,
  part: Part,
  call: JudgedCall,
  workspace: Workspace,
  own: OwnCommands = {},
): Match {
  const access = part.kind === "unreadable" ? (part.access ?? "command") : part.kind;
  if (!CONCERNS[target.kind].includes(access)) return "no";
  if (part.kind === "unreadable") {
    // A package script is the project's code, of which any part may be unknown.
    const isMoot =
      relationsOf(call.footprint?.parts ?? []).inScript.has(part) || (target.kind === "Does" && part.access);
    return isMoot ? "no" : "maybe";
  }
  if (target.kind === "Does") return meetsKind(target.does, own, part, call);
  if (target.kind === "Fetch") return part.kind === "fetch" && meetsHost(target.host, part) ? "yes" : "no";
  const base = { cwd: workspace.root, home: call.run.home };
  if ("except" in target && target.except && "real" in part && isExcepted(target.except, part, base, call.footprint))
    return "no";
  const matches =
    target.kind === "Shell"
      ? target.commands.map((pattern) => part.kind === "command" && meetsCommand(pattern, part, call.run.home))
      : target.paths.map((path) => "real" in part && meetsPath(path, part, base, call.footprint));
  return matches.includes("yes") ? "yes" : matches.includes("maybe") ? "maybe" : "no";
}
