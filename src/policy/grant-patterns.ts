import { posix } from "node:path";
import type { Bindings, CommandPart, FetchPart, Kind, Part, PathPart } from "../core/footprint.js";
import type { GrantPattern, Verdict } from "../core/policy.js";
import type { ToolDefinition } from "../core/tool.js";
import { bindingFor, isBuiltIn } from "../footprint/bindings.js";
import { isWithin } from "../footprint/path-pattern.js";
import { programName } from "../footprint/program-name.js";
import { SEARCHERS } from "../footprint/programs/grep.js";
import { commandPrefixes, hasPrefix } from "./command-prefixes.js";
import { isFoundBySearch } from "./confinement.js";
import { isWeb } from "./host-pattern.js";
import type { JudgedCall } from "./judged-call.js";
import { possibleKinds } from "./kinds.js";
import { needsNoRule, whySensitive } from "./modes.js";
import { workspaceFor } from "./workspace.js";

/** One family of parts. Paths are real. */
type Family =
  /** `kinds` are those of the approved command. A grant from before they were known has none. */
  | { kind: "command"; prefix: string[]; kinds?: Kind[] }
  | { kind: "read" | "write"; path: string; beneath: boolean }
  | { kind: "fetch"; host: string; port: number };

/** `rules`: the ask rules that the approver saw. Another rule's ask is a question that they have not answered. */
type PatternData = { families: Family[]; rules: string[] };

const MAX_FAMILIES = 8;
const WIDTHS = [0, 1, 2];

/** The patterns that an approver may grant for a call, narrowest first. Each covers all that the call asks about. */
export function offerPatterns(call: JudgedCall, verdict: Verdict): { patterns: GrantPattern[]; whyNone?: string } {
  const none = (whyNone: string): ReturnType<typeof offerPatterns> => ({ patterns: [], whyNone });
  if (verdict.ungrantable) return none(verdict.ungrantable);
  if (verdict.level !== "ask") return none("Only an ordinary ask can be allowed for next time.");
  const parts = askingParts(call, verdict);
  if (!parts) return none("This tool has no command, path or URL to make a pattern from.");
  const choices: Family[][] = [];
  for (const part of parts) {
    const families = familiesOf(part, call);
    if (typeof families === "string") return none(families);
    choices.push(families);
  }
  const patterns = new Map<string, GrantPattern>();
  for (const width of WIDTHS) {
    const chosen = choices.map((each) => each[Math.min(width, each.length - 1)] as Family);
    const families = new Map(chosen.map((family) => [JSON.stringify(family), family]));
    const label = [...new Set(chosen.map((family) => labelOf(family, call.run.cwd)))].join(", ");
    const data: PatternData = { families: [...families.values()], rules: askingRules(verdict) };
    if (families.size <= MAX_FAMILIES) patterns.set(label, { label, data });
  }
  return patterns.size > 0
    ? { patterns: [...patterns.values()] }
    : none("It does too many different things for one pattern.");
}

/**
 * The footprint says all that the call is asked about, in terms that mean the same for every tool. A confined command
 * is left out, since a grant for it must not let the same command run unconfined.
 */
export function followsFootprint(bindings: Bindings, tool: ToolDefinition, { findings }: Verdict): boolean {
  const binding = bindingFor(tool.name, bindings);
  if (!binding || !isBuiltIn(binding) || tool.sandbox !== undefined || tool.version !== undefined) return false;
  return findings.every(({ level, part }) => level === "allow" || part !== undefined);
}

/** True only if the pattern covers every part that asks. */
export function patternCovers(pattern: GrantPattern, call: JudgedCall, verdict: Verdict): boolean {
  if (verdict.level !== "ask" || verdict.ungrantable) return false;
  const { families, rules } = pattern.data as PatternData;
  const covered = (part: Part): boolean => families.some((family) => isInFamily(family, part, call));
  return (
    askingRules(verdict).every((rule) => rules.includes(rule)) && (askingParts(call, verdict)?.every(covered) ?? false)
  );
}

function askingRules({ findings }: Verdict): string[] {
  return [...new Set(findings.filter(({ level, byMode }) => level === "ask" && !byMode).map(({ rule }) => rule))];
}

/** An ask about the whole call is one about each thing that it does. Undefined if there is no such thing. */
function askingParts(call: JudgedCall, { findings }: Verdict): Part[] | undefined {
  const { footprint } = call;
  const workspace = workspaceFor(undefined, call.run.cwd, call);
  const asked = new Set(findings.filter(({ level }) => level === "ask").map(({ part }) => part));
  const parts = (footprint?.parts ?? []).filter(
    (part, index) => asked.has(index) || (asked.has(undefined) && !part.guessed && !needsNoRule(part, workspace)),
  );
  // Guesses alone say too little about a call to stand for it.
  return parts.length === 0 || footprint?.parts.every((part) => part.guessed) ? undefined : parts;
}

/** Narrowest first, or why there is none. */
function familiesOf(part: Part, call: JudgedCall): Family[] | string {
  switch (part.kind) {
    case "command": {
      const prefixes = commandPrefixes(part, call.run.cwd);
      const kinds = possibleKinds(call.footprint?.parts ?? [], part);
      return typeof prefixes === "string" ? prefixes : prefixes.map((prefix) => ({ kind: "command", prefix, kinds }));
    }
    case "read":
    case "write":
      return isSearchedSecret(part, call)
        ? "A search that would read a secret file gets no pattern."
        : pathFamilies(part, call);
    case "fetch":
      return isWeb(part)
        ? [{ kind: "fetch", host: part.host, port: part.port ?? 0 }]
        : "Only http and https get a pattern.";
    case "unreadable":
      return "Part of this call is only known when it runs.";
  }
}

/** A grant for a secret file that `grep` comes across would also let `cat` print it. */
function isSearchedSecret(part: PathPart, { footprint, run }: JudgedCall): boolean {
  const parts = footprint?.parts ?? [];
  const command = parts[part.parent ?? -1];
  const searches = command?.kind === "command" && Object.hasOwn(SEARCHERS, programName(String(command.words[0])));
  return (
    (searches || isFoundBySearch(part, parts)) && whySensitive({ ...part, tree: undefined }, run.cwd) !== undefined
  );
}

/** A command whose form has no kind, where the approved one had, may do anything. */
function hasOnlyGrantedKinds(granted: Kind[] | undefined, part: CommandPart, { footprint }: JudgedCall): boolean {
  const kinds = possibleKinds(footprint?.parts ?? [], part);
  if (!granted) return !kinds.includes("destroy") && !kinds.includes("reveal");
  if (kinds.length === 0) return granted.length === 0 || part.standing !== "unknown";
  return kinds.every((kind) => kind === "inspect" || granted.includes(kind));
}

/** The path, its folder, then the run's whole folder. Never the home folder, or one above it. */
function pathFamilies(part: PathPart, { run }: JudgedCall): Family[] {
  const { kind, real, tree } = part;
  const wider = whySensitive(part, run.cwd) ? [] : [posix.dirname(real), ...(isWithin(run.cwd, real) ? [run.cwd] : [])];
  const modest = (folder: string): boolean =>
    isWithin(run.cwd, folder)
      ? !isWithin(folder, run.home)
      : !isWithin(folder, run.home) && !isWithin(folder, run.cwd) && folder.lastIndexOf("/") > 0;
  return [
    { kind, path: real, beneath: tree !== undefined },
    ...wider.filter(modest).map((path) => ({ kind, path, beneath: true })),
  ];
}

function isInFamily(family: Family, part: Part, call: JudgedCall): boolean {
  const { run } = call;
  if (family.kind !== part.kind) return false;
  switch (family.kind) {
    case "command":
      return (
        hasPrefix(part as CommandPart, family.prefix, run.cwd) &&
        hasOnlyGrantedKinds(family.kinds, part as CommandPart, call)
      );
    case "fetch":
      return (
        isWeb(part as FetchPart) && (part as FetchPart).host === family.host && (part as FetchPart).port === family.port
      );
    default: {
      const path = part as PathPart;
      if (path.real === family.path) return family.beneath || !path.tree;
      return family.beneath && isWithin(family.path, path.real) && !whySensitive(path, run.cwd);
    }
  }
}

function labelOf(family: Family, cwd: string): string {
  if (family.kind === "command") return `${family.prefix.join(" ")} *`;
  if (family.kind === "fetch") return `Fetch(${family.host}${family.port === 443 ? "" : `:${family.port}`})`;
  const path = isWithin(cwd, family.path) ? posix.relative(cwd, family.path) : family.path;
  return `${family.kind === "read" ? "Read" : "Write"}(${family.beneath ? posix.join(path, "**") : path || "."})`;
}
