// Whether `Does(…)` rules allow a command. They must cover each of its kinds, and all that lies behind it.
import type { CommandPart, Kind, Part } from "../core/footprint.js";
import { suggestsMoreThanBuild } from "../footprint/catalogue/script-names.js";
import { allowsCommand } from "./command-pattern.js";
import { type OwnCommands, onlyReads, relationsOf } from "./kinds.js";
import { whyNeedsRule } from "./modes.js";
import type { Rule } from "./rule.js";
import { isInWorkspace, type Workspace } from "./workspace.js";

export interface KindContext {
  parts: Part[];
  workspace: Workspace;
  own: OwnCommands;
  /** The allow rules whose conditions hold for this call. */
  rules: Map<Kind, Rule>;
  /** A `Shell`, `Read`, `Write` or `Fetch` rule or the mode would allow the part, if the line itself had it. */
  allowsAnyway(part: Part): boolean;
}

export interface KindVerdict {
  rule?: Rule | undefined;
  /** Why not, for a command whose own kinds are allowed. */
  reason?: string | undefined;
  /** The policy lists it under `inspect`, so modes count it as a read. */
  inspects?: boolean;
}

export function allowByKind(terms: KindContext, part: CommandPart): KindVerdict {
  const needed = new Set<Kind>();
  const reason = obstacleIn(terms, part, false, needed);
  const inspects = !reason && needed.size === 1 && ownKinds(terms, part).includes("inspect");
  // A script that only tidies files, say, is still the project's code.
  if (needed.size === 0 && !reason) needed.add(part.scripts?.length ? "build" : "inspect");
  if (needed.size > 1) needed.delete("inspect");
  const rules = [...needed].map((kind) => terms.rules.get(kind));
  const missing = [...needed].filter((kind) => !terms.rules.has(kind));
  if (missing.length === 0)
    return reason ? { reason: part.does || needed.size > 0 ? reason : undefined } : { rule: rules[0] };
  if (!part.does || part.does.kinds.some((kind) => missing.includes(kind))) return { inspects };
  return { reason: `no rule allows ${missing.map((kind) => `Does(${kind})`).join(" or ")}, which it may need` };
}

function ownKinds({ own, workspace }: KindContext, part: CommandPart): Kind[] {
  const entries = Object.entries(own) as [Kind, NonNullable<OwnCommands[Kind]>][];
  return entries.flatMap(([kind, patterns]) =>
    patterns.some((each) => allowsCommand(each, part, workspace)) ? kind : [],
  );
}

/** Adds the kinds that must be allowed to `needed`. `inBuild`: it is a line of a script with a conventional name. */
function obstacleIn(terms: KindContext, part: CommandPart, inBuild: boolean, needed: Set<Kind>): string | undefined {
  const { parts, workspace } = terms;
  const { does } = part;
  const own = ownKinds(terms, part);
  for (const kind of [...own, ...(does?.kinds ?? []), ...(does?.perhaps ?? [])]) needed.add(kind);
  if (own.length === 0 && !does?.complete && !onlyReads(parts, part)) {
    if (!inBuild || part.words.slice(0, 4).some((word) => typeof word === "string" && suggestsMoreThanBuild(word)))
      return part.caution ?? `${part.guessed ? "a command that it runs" : "this form of it"} is not known throughout`;
    needed.add("build");
  }
  if (does?.folders?.some((folder) => !isInWorkspace(workspace, folder)) && part.standing !== "known")
    return "it runs outside the workspace";

  const buildsOn =
    does?.conventional === true || own.includes("build") || (inBuild && !does?.complete && !part.scripts);
  for (const child of relationsOf(parts).children.get(part) ?? []) {
    if (ownerOf(parts, child) !== part) continue;
    const reason = obstacleBehind(terms, child, buildsOn, parts[child.parent ?? -1] === part && !part.scripts, needed);
    if (reason) return reason;
  }
  return undefined;
}

/** The command with which a part is looked at, if any. */
function ownerOf(parts: Part[], part: Part): Part | undefined {
  const [parent, behind] = [parts[part.parent ?? -1], parts[part.behind ?? -1]];
  // A command that the line itself runs is judged by itself.
  if (part.kind === "command") return part.guessed ? (behind ?? parent) : undefined;
  if (parent?.kind !== "command") return behind;
  // A complete form has accounted for the words that are guessed at only for the sake of stricter rules.
  if (!behind) return part.guessed && part.kind !== "write" && parent.does?.complete ? undefined : parent;
  return parent.standing === "unknown" ? parent : behind;
}

function obstacleBehind(
  terms: KindContext,
  part: Part,
  inBuild: boolean,
  isOperand: boolean,
  needed: Set<Kind>,
): string | undefined {
  if (part.kind === "command") {
    if (part.standing !== "unknown") return undefined;
    return terms.allowsAnyway(part) ? undefined : obstacleIn(terms, part, inBuild, needed);
  }
  if (terms.allowsAnyway(part)) return undefined;
  if (part.kind === "fetch") return "it names a host";
  if (part.kind === "unreadable" && !inBuild) return part.cause;
  const reason = part.kind === "unreadable" ? undefined : whyNeedsRule(part, terms.workspace);
  if (reason) return `a path that it names needs a rule: ${reason}`;
  // A script's own writes, and what cannot be read in it, are the project's code at work.
  if (!isOperand && part.kind !== "read") needed.add("build");
  return undefined;
}
