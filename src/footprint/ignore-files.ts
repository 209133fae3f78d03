import { posix } from "node:path";
import { namesOf, type PathPattern, parsePathPattern, reach } from "./path-pattern.js";
import type { Disk, DiskEntry } from "./query.js";
import { isPlainGlob } from "./wildcard.js";

/** The `.gitignore` lines in force in a folder. Only what is surely ignored counts as ignored. */
export type IgnoreRules = { folder: string; pattern: PathPattern; negated: boolean; foldersOnly: boolean }[];

const MOST_RULES = 1000;
/** ripgrep reads these too, and they can bring back what git ignores. */
const OVERRIDING = [".ignore", ".rgignore"];

/** Undefined outside a repository, where `.gitignore` means nothing. */
export function ignoreRulesAbove(disk: Disk, folder: string): IgnoreRules | undefined {
  const above: string[] = [];
  for (let at = folder; !disk.kindOf(posix.join(at, ".git")); above.unshift(at)) {
    if (at === "/") return undefined;
    at = posix.dirname(at);
  }
  if (above.some((at) => OVERRIDING.some((name) => disk.kindOf(posix.join(at, name))))) return undefined;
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
  return all.length > MOST_RULES ? undefined : all;
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  const last = rules.findLast(
    ({ folder, pattern, foldersOnly }) =>
      (isFolder || !foldersOnly) && reach(pattern, namesOf(path.slice(folder.length))).exact,
  );
  return last !== undefined && !last.negated;
}

function readRules(disk: Disk, folder: string): IgnoreRules {
  const lines = (disk.readText(posix.join(folder, ".gitignore")) ?? "").split("\n").map((line) => line.trimEnd());
  return lines.flatMap((line) => {
    const negated = line.startsWith("!");
    const glob = line.slice(negated ? 1 : 0).replace(/\/$/, "");
    if (glob === "" || line.startsWith("#")) return [];
    if (!isPlainGlob(glob) || glob.includes("{"))
      return negated ? [{ folder, pattern: parsePathPattern("**"), negated, foldersOnly: false }] : [];
    const anchored = glob.includes("/") ? glob.replace(/\/\*\*$/, "/**/*") : `**/${glob}`;
    return [{ folder, pattern: parsePathPattern(anchored), negated, foldersOnly: line.endsWith("/") }];
  });
}
