import { posix } from "node:path";
import type { Footprint, PathPart, WatchedPath } from "../core/footprint.js";
import { expandBraces } from "../footprint/braces.js";
import {
  type Base,
  fold,
  isWithin,
  namesOf,
  type PathPattern,
  parsePathPattern,
  reach,
  reachWidely,
  resolveRoot,
  watchKey,
} from "../footprint/path-pattern.js";
import { isPlainGlob, literalOf } from "../footprint/wildcard.js";
import { Mistake } from "./mistake.js";
import type { Match } from "./rule.js";

export interface PathRule extends WatchedPath {
  pattern: PathPattern;
  /** For stricter rules, which ignore letter case. */
  folded: PathPattern;
  /** In an allow rule, a match on a folder covers what is in it. */
  descends: boolean;
}

/** One for each choice that the pattern's braces offer. */
export function parsePathRules(text: string, workspace: string, writeOnly: boolean): PathRule[] {
  const fault = faultIn(text);
  const choices = fault ? undefined : expandBraces(text);
  if (!choices)
    throw new Mistake(`the path "${text}" ${fault ?? "has braces that cannot be expanded. Write each path as a rule"}`);
  return choices.map((choice) => {
    const { root, glob } = anchor(choice, workspace);
    const pattern = parsePathPattern(glob);
    const last = pattern.at(-1);
    const descends = last === undefined || last === "**" || literalOf(last) !== undefined;
    return { root, glob, writeOnly, pattern, folded: parsePathPattern(fold(glob)), descends };
  });
}

function faultIn(text: string): string | undefined {
  if (text.startsWith("!")) return "is negated. Put the exception in a stricter list";
  if (/\\[\w.]|\\\*\*/.test(text)) return "has a backslash between names. Use /";
  if (/^(["']).*\1$/.test(text)) return "is in quotes, which would be part of its name. Remove them";
  if (/^\$\{?(HOME|PWD)\b|^~[^/$]*\w\//.test(text))
    return "starts with something that is not expanded. Use ~/, or a path from the workspace";
  if (/[@+!?*]\(.*\|/.test(text)) return "is an extended glob. Use braces, as in {a,b}";
  if (/[*?[].*\/\.\.(\/|$)/.test(text)) return "has .. after a wildcard. Remove it";
  return isPlainGlob(text) ? undefined : "has a named class. Use a range, as in [a-z]";
}

function anchor(text: string, workspace: string): { root: string; glob: string } {
  const home = text === "~" || text.startsWith("~/");
  const bare = !home && !text.replace(/\/$/, "").includes("/") && !/^\.\.?\/?$/.test(text);
  const path = `${bare ? "**/" : ""}${home ? `.${text.slice(1)}` : text}${text.endsWith("/") ? "**" : ""}`;
  const names = namesOf(posix.normalize(path)).filter((name) => name !== ".");
  const ups = names.filter((name) => name === "..");
  if (home && ups.length > 0) throw new Mistake(`the path "${text}" leaves the home folder. Write it from /`);
  const root = home ? "~" : text.startsWith("/") ? "/" : posix.join(workspace, ...ups);
  return { root, glob: names.slice(ups.length).join("/") };
}

/** By where the path really leads, in its exact letter case. */
export function allowsPath(rule: PathRule, part: PathPart, base: Base): boolean {
  const root = resolveRoot(rule.root, base);
  if (!isWithin(root, part.real)) return false;
  const { exact, above } = reach(rule.pattern, namesOf(part.real.slice(root.length)));
  return rule.descends ? exact || above : exact && !part.tree;
}

/** Where it leads and, if that differs, how it is spelt. */
export function foldedPathsOf({ real, path }: PathPart): string[] {
  return real === path ? [fold(real)] : [fold(real), fold(path)];
}

/** By how the path is spelt or where it leads, in any letter case. */
export function meetsPath(rule: PathRule, part: PathPart, base: Base, footprint: Footprint | undefined): Match {
  const root = fold(resolveRoot(rule.root, base));
  let mayBeBeneath = false;
  for (const path of foldedPathsOf(part)) {
    // `~/**/x` is about the home folder, though `**/x` alone is about anywhere.
    if (rule.root === "~" && !isWithin(root, path) && !isWithin(path, root)) continue;
    const { hit, beneath } = reachWidely(root, rule.folded, path);
    if (hit) return "yes";
    mayBeBeneath ||= beneath;
  }
  if (!part.tree || footprint?.withoutDisk || !mayBeBeneath) return "no";
  return part.tree === "searched" && wasSearchedFor(watchKey(rule, base), footprint?.searchedFor) ? "no" : "maybe";
}

const searches = new WeakMap<string[], Set<string>>();

function wasSearchedFor(key: string, keys: string[] | undefined): boolean {
  if (!keys) return false;
  const all = searches.get(keys) ?? new Set(keys);
  searches.set(keys, all);
  return all.has(key);
}
