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
  watchKey,
} from "../footprint/path-pattern.js";
import { steersPrograms } from "../footprint/sensitive-paths.js";
import { isPlainGlob, literalOf, unescapeGlob } from "../footprint/wildcard.js";
import { ruleRoots, stricterRoots } from "../footprint/worktrees.js";
import type { Match } from "./judged-call.js";
import { Mistake } from "./mistake.js";

export interface PathRule extends WatchedPath {
  pattern: PathPattern;
  /** For stricter rules, which ignore letter case. */
  folded: PathPattern;
  /** In an allow rule, a match on a folder covers what is in it. */
  descends: boolean;
}

/** One for each choice that the pattern's braces offer, and for each reading of its brackets. */
export function parsePathRules(text: string, workspace: string, writeOnly: boolean, stricter: boolean): PathRule[] {
  const fault = faultIn(escapeBrackets(text, isRouteName));
  const choices = fault ? undefined : expandBraces(text);
  if (!choices)
    throw new Mistake(`the path "${text}" ${fault ?? "has braces that cannot be expanded. Write each path as a rule"}`);
  return choices
    .flatMap((choice) => bracketReadings(choice, stricter))
    .map((choice) => {
      const { root, glob } = anchor(choice, workspace);
      const pattern = parsePathPattern(glob);
      const last = pattern.at(-1);
      const descends = last === undefined || last === "**" || literalOf(last) !== undefined;
      return { root, glob, writeOnly, pattern, folded: parsePathPattern(fold(glob)), descends };
    });
}

/**
 * `[slug]` is a folder in many web frameworks, and `[a-z]` is a class of characters. Brackets always match themselves.
 * They are a class too, unless that would let an allow rule for a route cover folders that its author never named.
 */
function bracketReadings(glob: string, stricter: boolean): string[] {
  if (!glob.includes("[")) return [glob];
  const readings = [escapeBrackets(glob, () => true), escapeBrackets(glob, isRouteName)];
  return [...new Set(stricter && isPlainGlob(glob) ? [...readings, glob] : readings)];
}

type BracketTest = (group: string, before: string, after: string) => boolean;

function escapeBrackets(glob: string, isLiteral: BracketTest): string {
  return glob.replace(/\\.|\[\[[^[\]/\\]+\]\]|\[[^[\]/\\]+\]/gs, (group, at: number) =>
    group[0] === "[" && isLiteral(group, glob.slice(0, at), glob.slice(at + group.length))
      ? group.replace(/[[\]]/g, "\\$&")
      : group,
  );
}

/** `[id]`, `[...rest]`, `[[lang]]` or `[id=integer]` as a word of its own. Not `[a-z]`, `[abc]`, `[Dd]ebug` or `*.[ch]`. */
function isRouteName(group: string, before: string, after: string): boolean {
  const isName = /^\[\[?(\.\.\.)?[a-z_][\w=-]*\]?\]$/i.test(group) && !/^\[(\w-\w|_)+\]$/.test(group);
  const isRunOfLetters = "abcdefghijklmnopqrstuvwxyz".includes(group.slice(1, -1).toLowerCase());
  return isName && !isRunOfLetters && !/([a-z\d*?]|\*\.)$/i.test(before) && !/^[a-z\d*?]/i.test(after);
}

function faultIn(text: string): string | undefined {
  if (text.startsWith("!")) return "is negated. Write an exception as in { rule: Read(.env*), except: .env.example }";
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

/** An allow rule's match: by where the path really leads, in its exact letter case. */
export function allowsPath(rule: PathRule, part: PathPart, base: Base, footprint: Footprint | undefined): boolean {
  return ruleRoots(rule, base, footprint?.worktrees, part.real).some((root) => {
    if (!isWithin(root, part.real)) return false;
    const inner = part.real.slice(root.length);
    const { exact, above } = reach(rule.pattern, namesOf(inner));
    if (!(rule.descends ? exact || above : exact && !part.tree)) return false;
    // `Write(**)` is about the project's own files. A rule for a git hook or an editor's tasks has to name them.
    return part.kind === "read" || !steersPrograms(fold(inner)) || steersPrograms(fold(unescapeGlob(rule.glob)));
  });
}

/** A stricter rule's exception holds only if it covers the path both as it is spelt and where it leads. */
export function isExcepted(
  exceptions: PathRule[],
  part: PathPart,
  base: Base,
  footprint: Footprint | undefined,
): boolean {
  const covers = (rule: PathRule, path: string): boolean =>
    ruleRoots(rule, base, footprint?.worktrees, path).some(
      (root) => (rule.root !== "~" || isWithin(root, path)) && reachWidely(root, rule.pattern, path).hit,
    );
  return [part.real, part.path].every((path) => exceptions.some((rule) => covers(rule, path)));
}

/** Where it leads and, if that differs, how it is spelt. */
export function foldedPathsOf({ real, path }: PathPart): string[] {
  return real === path ? [fold(real)] : [fold(real), fold(path)];
}

/** By how the path is spelt or where it leads, in any letter case. */
export function meetsPath(rule: PathRule, part: PathPart, base: Base, footprint: Footprint | undefined): Match {
  let mayBeBeneath = false;
  for (const spelling of spellingsOf(rule, part)) {
    const path = fold(spelling);
    for (const root of stricterRoots(rule, base, footprint?.worktrees, spelling).map(fold)) {
      // `~/**/x` is about the home folder, though `**/x` alone is about anywhere.
      if (rule.root === "~" && !isWithin(root, path) && !isWithin(path, root)) continue;
      const { hit, beneath } = reachWidely(root, rule.folded, path);
      if (hit) return "yes";
      mayBeBeneath ||= beneath;
    }
  }
  if (!part.tree || footprint?.withoutDisk || !mayBeBeneath) return "no";
  return part.tree === "searched" && wasSearchedFor(watchKey(rule, base), footprint?.searchedFor) ? "no" : "maybe";
}

/** Claude Code's worktrees are also known by their place, for a footprint that was read before they were made, or without a disk. */
function spellingsOf({ root }: PathRule, { real, path }: PathPart): string[] {
  const spellings = real === path ? [real] : [real, path];
  if (root === "/" || root === "~" || !real.includes("/.claude/worktrees/")) return spellings;
  return [...spellings, real.replace(/\/\.claude\/worktrees\/[^/]+(?=\/)/g, "")];
}

const searches = new WeakMap<string[], Set<string>>();

function wasSearchedFor(key: string, keys: string[] | undefined): boolean {
  if (!keys) return false;
  const all = searches.get(keys) ?? new Set(keys);
  searches.set(keys, all);
  return all.has(key);
}
