import { posix } from "node:path";
import type { CommandPart, Part, PathPart } from "../core/footprint.js";
import type { Level } from "../core/policy.js";
import { ruleName } from "../core/policy.js";
import { fold, isWithin } from "../footprint/path-pattern.js";
import { programName } from "../footprint/program-name.js";
import { isHookSettings, isHostExtension, isPolicyFile } from "../footprint/sensitive-paths.js";
import type { JudgedCall, PartialVerdict } from "./judged-call.js";
import { relationsOf } from "./kinds.js";
import { foldedPathsOf } from "./path-rule.js";

interface Guard {
  level: Level;
  name: string;
  reason: string;
}

const DECIDING: Guard = {
  level: "deny",
  name: "deciding commands",
  reason: "An agent cannot decide, or manage Holdpoint.",
};
const STORE: Guard = { level: "deny", name: "Holdpoint's store", reason: "An agent cannot read or change the store." };
const AROUND_STORE: Guard = { level: "require", name: "Holdpoint's store", reason: "The store is in this folder." };
const PERHAPS_STORE: Guard = { level: "require", name: "Holdpoint's store", reason: "It seems to name the store." };
const POLICY: Guard = { level: "require", name: "the policy", reason: "It may change the rules that it is judged by." };
const HOOKS: Guard = {
  level: "require",
  name: "hook settings",
  reason: "It may switch off the hook that brings calls here.",
};
const EXTENSIONS: Guard = {
  level: "require",
  name: "a coding agent's extensions",
  reason: "A coding agent runs the hooks and commands that such files define.",
};
const WRECKING: Guard = {
  level: "require",
  name: "machine-wrecking commands",
  reason: "It may wreck or stop the machine.",
};
const UNKNOWN_WRITE: Guard = {
  level: "ask",
  name: "an unknown path",
  reason: "It could be the policy, the store or anything else.",
};

/** Every other subcommand is denied, so that one added later is too. */
const HARMLESS_SUBCOMMAND = /^(|-h|--help|help|-V|--version|list|show|audit|exec|doctor|policy)$/;
const OUR_SCRIPT = /(^|\/)holdpoint(@[^/]*)?(\/dist\/cli\/main\.c?js)?$/i;
const NAMES_STORE = /HOLDPOINT_(HOME|STORE)|holdpoint\.db/;
const SCRIPT_RUNNER = /^(node|nodejs|bun|deno|tsx)$/;

const WRECKING_PROGRAM =
  /^(mkfs(\..*)?|mke2fs|mkswap|wipefs|blkdiscard|[sc]?fdisk|s?gdisk|parted|shutdown|reboot|halt|poweroff)$/;
const WRECKING_ARGUMENT = new Map([
  ["systemctl", /^(poweroff|reboot|halt|kexec|emergency|rescue)$/],
  ["init", /^[016]$/],
  ["telinit", /^[016]$/],
  ["diskutil", /^(erase|zero|partition|secureErase|reformat)/i],
  ["rm", /^--no-preserve-root$/],
]);
const SYSTEM_FOLDER =
  /^(\/private)?\/(bin|boot|dev|etc|home|lib(32|64)?|opt|root|sbin|srv|sys|system|library|applications|users|usr(\/(s?bin|lib(64)?|local|share))?|var(\/lib)?)$/;
const SYSTEM_FILE =
  /^\/(dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|k?mem$)|boot\/|proc\/sysrq-trigger$|(private\/)?etc\/(passwd|shadow|sudoers|fstab)$)/;

/** What holds in every mode and under every rule. `policyFiles` are absolute, and `began` is the first run's folder. */
export function judgeBuiltInRules(
  given: JudgedCall,
  policyFiles: string[],
  contained: boolean,
  began: string,
): PartialVerdict[] {
  // For a run that began inside Holdpoint's own folder, only the store's files are guarded. A later `cd` there does not count.
  const call = { ...given, storePaths: given.storePaths.filter((store) => !isWithin(store, began)) };
  const partials: PartialVerdict[] = [];
  call.footprint?.parts.forEach((part, index) => {
    const guard = guardFor(part, call, policyFiles);
    if (!guard || (contained && guard === UNKNOWN_WRITE)) return;
    const rule = ruleName("built-in", guard.name);
    partials.push({
      finding: { level: guard.level, rule, reason: guard.reason, part: index },
      terms: guard.level === "require" ? { requirement: { rule, quorum: 1, notOwner: false } } : {},
      uncertain: guard === UNKNOWN_WRITE,
    });
  });
  return partials;
}

function guardFor(part: Part, call: JudgedCall, policyFiles: string[]): Guard | undefined {
  switch (part.kind) {
    case "command":
      if (decides(part)) return DECIDING;
      if (wrecks(part)) return WRECKING;
      return part.words.some((word) => typeof word !== "string" && NAMES_STORE.test(word.text))
        ? PERHAPS_STORE
        : undefined;
    case "unreadable":
      if (NAMES_STORE.test(part.text)) return PERHAPS_STORE;
      return part.access === "write" && !part.guessed ? UNKNOWN_WRITE : undefined;
    case "fetch":
      return undefined;
    default:
      return guardForPath(part, call, policyFiles.map(fold));
  }
}

function decides({ words }: CommandPart): boolean {
  const [program] = words;
  if (typeof program !== "string") return false;
  const isOurs = (word: unknown): boolean => typeof word === "string" && OUR_SCRIPT.test(word);
  const name = programName(program);
  const at = name === "holdpoint" || isOurs(program) ? 0 : SCRIPT_RUNNER.test(name) ? words.findIndex(isOurs) : -1;
  // `bun add holdpoint zod` names the package, not the program.
  if (at < 0 || (at > 0 && words[at] === "holdpoint")) return false;
  const [subcommand = "", ...rest] = words.slice(at + 1);
  if (subcommand === "grants") return rest.some((word) => typeof word !== "string" || word === "revoke");
  if (subcommand === "budgets") return rest.some((word) => typeof word !== "string" || word === "reset");
  return typeof subcommand !== "string" || !HARMLESS_SUBCOMMAND.test(subcommand);
}

function wrecks({ words, multiplies }: CommandPart): boolean {
  if (multiplies) return true;
  const name = typeof words[0] === "string" ? programName(words[0]) : "";
  if (name === "kill") return words.length > 2 && words.at(-1) === "-1";
  const argument = WRECKING_ARGUMENT.get(name);
  if (!argument) return WRECKING_PROGRAM.test(name);
  return words.some((word, at) => at > 0 && typeof word === "string" && argument.test(word));
}

/** `git add` and `git commit` leave the files that they name as they are. */
function stages(part: Part | undefined): boolean {
  if (part?.kind !== "command" || !part.does?.complete) return false;
  const [program, subcommand] = part.plain?.words ?? part.words;
  return program === "git" && (subcommand === "add" || subcommand === "commit");
}

function isInStore(store: string, path: string): boolean {
  return path.startsWith(store) && isWithin(store, path.replace(/-(wal|shm|journal)$/, ""));
}

function guardForPath(
  part: PathPart,
  { storePaths, run, footprint }: JudgedCall,
  policyFiles: string[],
): Guard | undefined {
  const paths = foldedPathsOf(part);
  const stores = storePaths.map(fold);
  const any = (test: (path: string) => boolean): boolean => paths.some(test);
  if (any((path) => stores.some((store) => isInStore(store, path)))) return STORE;
  // An unknown program may write the files that it names.
  const parts = footprint?.parts ?? [];
  const isNamed =
    part.guessed && part.parent !== undefined && !relationsOf(parts).inScript.has(part) && !stages(parts[part.parent]);
  if (part.kind === "write" || isNamed) {
    if (any((path) => isPolicyFile(path) || policyFiles.includes(path))) return POLICY;
    if (any(isHookSettings)) return HOOKS;
  }
  if (part.kind === "write") {
    // Only a known write counts, since a skill's scripts are named by the programs that run them.
    if (any(isHostExtension)) return EXTENSIONS;
    const isVital = (path: string): boolean => SYSTEM_FOLDER.test(path) || isWithin(path, fold(run.home));
    if (any((path) => SYSTEM_FILE.test(path))) return WRECKING;
    if (part.tree && any((path) => isVital(path) || (part.sweeping === true && isVital(posix.dirname(path)))))
      return WRECKING;
    if (part.tree === "unsearched" && any((path) => policyFiles.some((file) => isWithin(path, file)))) return POLICY;
  }
  if (!part.tree || !any((path) => stores.some((store) => isWithin(path, store)))) return undefined;
  return part.kind === "write" ? AROUND_STORE : { ...AROUND_STORE, level: "ask" };
}
