import type { Part, PathPart } from "../core/footprint.js";
import type { Level, Mode } from "../core/policy.js";
import type { Effect } from "../core/tool.js";
import { fold, isWithin } from "../footprint/path-pattern.js";
import { isSecret, steersPrograms } from "../footprint/sensitive-paths.js";
import { isInWorkspace, rootNear, type Workspace } from "./workspace.js";

/** What a part amounts to, as far as a mode cares. */
type Act = "read" | "otherRead" | "write" | "other";

const LEVELS_BY_MODE: Record<Mode, Record<Act, Level>> = {
  manual: { read: "ask", otherRead: "ask", write: "ask", other: "ask" },
  plan: { read: "allow", otherRead: "ask", write: "deny", other: "deny" },
  standard: { read: "allow", otherRead: "ask", write: "ask", other: "ask" },
  edit: { read: "allow", otherRead: "ask", write: "allow", other: "ask" },
  sandbox: { read: "allow", otherRead: "ask", write: "allow", other: "ask" },
  open: { read: "allow", otherRead: "allow", write: "allow", other: "allow" },
};

export interface ModeVerdict {
  level: Level;
  reason?: string | undefined;
}

export function modeOnTool(mode: Mode, effect: Effect): ModeVerdict {
  return { level: LEVELS_BY_MODE[mode][effect === "read" ? "read" : "other"] };
}

export function modeOnPart(mode: Mode, part: Part, workspace: Workspace): ModeVerdict {
  if (mode === "open" || needsNoRule(part, workspace)) return { level: "allow" };
  const [act, reason] = classify(part, workspace);
  return { level: LEVELS_BY_MODE[mode][act], reason };
}

export function needsNoRule(part: Part, workspace: Workspace): boolean {
  if (part.kind === "command") return part.standing === "passive";
  return part.kind === "read" && part.entered === true && isInWorkspace(workspace, part.real);
}

function classify(part: Part, workspace: Workspace): [Act, string?] {
  switch (part.kind) {
    case "command":
      return part.standing === "unknown" ? ["other", part.caution] : ["read"];
    case "read":
    case "write": {
      if (part.hostFile && !isSecret(fold(part.real))) return ["read"];
      const reason = whyNeedsRule(part, workspace);
      if (reason) return [part.kind === "read" ? "otherRead" : "other", reason];
      return [part.kind];
    }
    case "fetch":
      return ["other"];
    case "unreadable":
      return [part.access === "read" ? "otherRead" : "other", part.cause];
  }
}

/** Why a path needs a rule of its own, in every mode short of `open`. */
export function whyNeedsRule(part: PathPart, workspace: Workspace): string | undefined {
  return isInWorkspace(workspace, part.real)
    ? whySensitive(part, rootNear(workspace, part.real))
    : "it is outside the workspace";
}

/** Why no mode short of `open`, and no grant for a folder, covers this path. */
export function whySensitive({ kind, path, real, tree }: PathPart, workspace: string): string | undefined {
  const paths = (real === path ? [real] : [real, path]).map((each) =>
    fold(isWithin(workspace, each) ? each.slice(workspace.length) : each),
  );
  if (paths.some(isSecret)) return "it is a well-known secret file";
  if (kind === "write" && paths.some(steersPrograms))
    return "it decides what git, a shell, an editor or a coding agent will run";
  return tree === "unsearched" ? "the folder could not be searched for secret files" : undefined;
}
