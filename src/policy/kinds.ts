// What the commands of a footprint do, as stricter `Does(…)` rules, grants and the sandbox see it.
import { type CommandPart, KINDS, type Kind, type Part } from "../core/footprint.js";
import { fold } from "../footprint/path-pattern.js";
import { isSecret } from "../footprint/sensitive-paths.js";
import { seemsSecret } from "../footprint/variables.js";
import type { CommandPattern } from "./command-pattern.js";
import type { JudgedCall, Match } from "./judged-call.js";
import { meetsCommand } from "./wide-match.js";

/** The commands that a policy adds to each kind. */
export type OwnCommands = Partial<Record<Kind, CommandPattern[]>>;

/** How the parts of one footprint hang together. */
interface Relations {
  /** The parts that a command names or runs. */
  children: Map<Part, Part[]>;
  /** The parts that come from the lines of a package script. */
  inScript: Set<Part>;
  /** Every kind that a command, or one that it is guessed to run, might have. */
  kinds: Map<Part, Set<Kind>>;
}

const known = new WeakMap<Part[], Relations>();

export function relationsOf(parts: Part[]): Relations {
  let relations = known.get(parts);
  if (relations) return relations;
  relations = { children: new Map(), inScript: new Set(), kinds: new Map() };
  known.set(parts, relations);
  const { children, inScript, kinds } = relations;
  // A footprint may come over HTTP, so an index that does not point backwards is ignored.
  const earlier = (at: number | undefined, index: number): Part | undefined =>
    at !== undefined && at < index ? parts[at] : undefined;
  for (const [index, part] of parts.entries()) {
    for (const owner of new Set([earlier(part.parent, index), earlier(part.behind, index)])) {
      if (owner?.kind !== "command") continue;
      if (!children.get(owner)?.push(part)) children.set(owner, [part]);
      if (inScript.has(owner) || (owner.scripts?.length && owner === earlier(part.behind, index))) inScript.add(part);
    }
  }
  for (const part of parts.toReversed()) {
    if (part.kind !== "command") continue;
    const inner = (children.get(part) ?? []).flatMap((child) => (child.guessed ? [...(kinds.get(child) ?? [])] : []));
    kinds.set(part, new Set([...(part.does?.kinds ?? []), ...(part.does?.perhaps ?? []), ...inner]));
  }
  return relations;
}

export function possibleKinds(parts: Part[], part: Part): Kind[] {
  const kinds = relationsOf(parts).kinds.get(part);
  return KINDS.filter((kind) => kinds?.has(kind));
}

/** The catalogue leaves out the programs whose paths are followed. One that only reads, as `ls` does, inspects. */
export function onlyReads(parts: Part[], part: CommandPart): boolean {
  const children = part.standing === "known" ? (relationsOf(parts).children.get(part) ?? []) : undefined;
  return children?.every((child) => child.kind === "read" || child.kind === "command") ?? false;
}

/** A stricter rule's match: whatever might be of the kind. */
export function meetsKind(kind: Kind, own: OwnCommands, part: Part, { footprint, run }: JudgedCall): Match {
  const parts = footprint?.parts ?? [];
  if (part.kind === "read") {
    const isPrinted = !part.guessed && !part.entered && mayPrint(parts[part.parent ?? -1]);
    return kind === "reveal" && isPrinted && isSecret(fold(part.real)) ? "yes" : "no";
  }
  if (part.kind !== "command") return "no";
  const matches = (own[kind] ?? []).map((pattern) => meetsCommand(pattern, part, run.home));
  const meets =
    matches.includes("yes") ||
    part.does?.kinds.includes(kind) ||
    (kind === "build" && part.does?.conventional) ||
    (kind === "inspect" && onlyReads(parts, part)) ||
    (kind === "reveal" && printsSecretVariable(part));
  if (meets) return "yes";
  return matches.includes("maybe") || part.does?.perhaps?.includes(kind) ? "maybe" : "no";
}

/** `source .env` and `test -f .env` read the file without printing it. */
function mayPrint(command: Part | undefined): boolean {
  return command?.kind !== "command" || !/^(source|\.|test|\[|ls|stat|wc|cp|du)$/.test(String(command.words[0]));
}

function printsSecretVariable({ words: [program, ...args] }: CommandPart): boolean {
  const names = args.flatMap((word) => (typeof word === "string" ? [] : (word.text.match(/(?<=\$\{?)\w+/g) ?? [])));
  return (program === "echo" || program === "printf") && names.some(seemsSecret);
}
