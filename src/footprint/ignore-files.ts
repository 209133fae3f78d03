import { posix } from "node:path";
import { namesOf, type PathPattern, parsePathPattern, reach } from "./path-pattern.js";
import type { Disk, DiskEntry } from "./query.js";
import { isPlainGlob, matchesWildcard, parseGlob, type Wildcard } from "./wildcard.js";

/** The `.gitignore` lines in force in a folder. Only what is surely ignored counts as ignored. */
export type IgnoreRules = { folder: string; pattern: PathPattern; negated: boolean; foldersOnly: boolean }[];

const MAX_RULES = 1000;
/** ripgrep reads these too, and they can bring back what git ignores. */
const OVERRIDING = [".ignore", ".rgignore"];
const IGNORE_FILES = [...OVERRIDING, ".gitignore", ".git/info/exclude"];
const GLOBAL_IGNORE_FILES = [".config/git/ignore", ".gitignore_global", ".gitignore"];

/** Undefined outside a repository, where `.gitignore` means nothing. */
export function ignoreRulesAbove(disk: Disk, folder: string): IgnoreRules | undefined {
  const above: string[] = [];
  for (let at = folder; !disk.kindOf(posix.join(at, ".git")); above.unshift(at)) {
    if (at === "/") return undefined;
    at = posix.dirname(at);
  }
  if (foldersAbove(folder).some((at) => OVERRIDING.some((name) => disk.kindOf(posix.join(at, name))))) return undefined;
  return above.flatMap((at) => readRules(disk, at));
}

export function withIgnoreFile(
  disk: Disk,
  rules: IgnoreRules,
  folder: string,
  entries: DiskEntry[],
): IgnoreRules | undefined {
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  if (OVERRIDING.some(has)) return undefined;
  const inherited = has(".git") ? [] : rules;
  const all = has(".gitignore") ? [...inherited, ...readRules(disk, folder)] : inherited;
  return all.length > MAX_RULES ? undefined : all;
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  const last = rules.findLast(
    ({ folder, pattern, foldersOnly }) =>
      (isFolder || !foldersOnly) && reach(pattern, namesOf(path.slice(folder.length))).exact,
  );
  return last !== undefined && !last.negated;
}

/** The names that the `!` lines of the ignore files over a folder may match. ripgrep searches those though hidden, and ugrep though excluded. */
export function exceptionsAbove(disk: Disk, folder: string, home: string): Wildcard[] {
  const files = [
    ...foldersAbove(folder).flatMap((at) => IGNORE_FILES.map((name) => posix.join(at, name))),
    ...GLOBAL_IGNORE_FILES.map((name) => posix.join(home, name)),
  ];
  return bounded(files.flatMap((file) => exceptionsIn(disk, file)));
}

export function withExceptions(disk: Disk, names: Wildcard[], folder: string, entries: DiskEntry[]): Wildcard[] {
  const files = IGNORE_FILES.filter((file) => entries.some(({ name }) => name === file.split("/")[0]));
  if (files.length === 0) return names;
  return bounded([...names, ...files.flatMap((file) => exceptionsIn(disk, posix.join(folder, file)))]);
}

export function mayBeExcepted(names: Wildcard[], name: string): boolean {
  return names.some((wildcard) => matchesWildcard(wildcard, name));
}

function exceptionsIn(disk: Disk, file: string): Wildcard[] {
  const lines = linesOf(disk, file).filter((line) => line.startsWith("!"));
  // In braces and brackets, a slash may not end a name.
  return lines.map((line) => parseGlob(/[{[\\]/.test(line) ? "*" : posix.basename(line.slice(1))));
}

function bounded(names: Wildcard[]): Wildcard[] {
  return names.length > MAX_RULES ? [parseGlob("*")] : names;
}

function foldersAbove(folder: string): string[] {
  return namesOf(folder).map((_, at, names) => `/${names.slice(0, at).join("/")}`);
}

/** A file that cannot be read here, such as a link or a very long one, may bring back anything. */
function linesOf(disk: Disk, file: string): string[] {
  if (disk.kindOf(file) !== "file") return [];
  return (disk.readText(file) ?? "!*")
    .replace(/^\ufeff(?=!)/, "")
    .split("\n")
    .map((line) => line.trimEnd());
}

function readRules(disk: Disk, folder: string): IgnoreRules {
  return linesOf(disk, posix.join(folder, ".gitignore")).flatMap((line) => {
    const negated = line.startsWith("!");
    const glob = line.slice(negated ? 1 : 0).replace(/\/$/, "");
    if (glob === "" || line.startsWith("#")) return [];
    if (!isPlainGlob(glob) || glob.includes("{"))
      return negated ? [{ folder, pattern: parsePathPattern("**"), negated, foldersOnly: false }] : [];
    const anchored = glob.includes("/") ? glob.replace(/\/\*\*$/, "/**/*") : `**/${glob}`;
    return [{ folder, pattern: parsePathPattern(anchored), negated, foldersOnly: line.endsWith("/") }];
  });
}
