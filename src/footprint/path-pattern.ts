import { posix } from "node:path";
import type { WatchedPath } from "../core/footprint.js";
import { literalOf, matchesWildcard, parseGlob, type Wildcard } from "./wildcard.js";

/** What a root is resolved against. */
export interface Base {
  cwd: string;
  home: string;
}

/** A glob, name by name. */
export type PathPattern = (Wildcard | "**")[];

interface Reach {
  /** It matches the path itself. */
  exact: boolean;
  /** It matches a folder that the path is in. */
  above: boolean;
  /** It could match something beneath the path. */
  beneath: boolean;
}

export function watchKey({ root, glob, writeOnly }: WatchedPath, base: Base): string {
  return `${writeOnly ? "write" : "read"}:${resolveRoot(root, base)}//${glob}`;
}

export function resolveRoot(root: string, { cwd, home }: Base): string {
  if (root === ".") return cwd;
  return root === "~" ? home : root.startsWith("/") ? root : posix.resolve(cwd, root);
}

export function parsePathPattern(glob: string): PathPattern {
  return namesOf(glob).map((name) => (name === "**" ? name : parseGlob(name)));
}

export function namesOf(path: string): string[] {
  const names: string[] = [];
  for (let start = 0, end = 0; start < path.length; start = end + 1) {
    end = path.indexOf("/", start);
    if (end < 0) end = path.length;
    if (end > start) names.push(path.slice(start, end));
  }
  return names;
}

/** For comparing as a file system does that ignores letter case and the composition of accents. */
export function fold(text: string): string {
  return /[\x80-\uffff]/.test(text) ? text.toUpperCase().toLowerCase().normalize("NFC") : text.toLowerCase();
}

/** The path is the folder, or is beneath it. */
export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

export function reach(pattern: PathPattern, names: string[]): Reach {
  const [first, only] = pattern;
  // A bare name, such as `*.pem`, is the usual rule.
  if (first === "**" && pattern.length === 2 && only && only !== "**") {
    const at = names.findIndex((name) => matchesWildcard(only, name));
    const last = names.length - 1;
    const exact = at >= 0 && (at === last || matchesWildcard(only, names[last] as string));
    return { exact, above: at >= 0 && at < last, beneath: true };
  }
  let positions = skipStars(pattern, [0]);
  let above = false;
  for (const name of names) {
    above ||= positions.includes(pattern.length);
    const next: number[] = [];
    for (const position of positions) {
      const step = pattern[position];
      if (step === "**") next.push(position);
      else if (step && matchesWildcard(step, name)) next.push(position + 1);
    }
    positions = skipStars(pattern, next);
    if (positions.length === 0) break;
  }
  const exact = positions.includes(pattern.length);
  return { exact, above, beneath: positions.length > (exact ? 1 : 0) };
}

function skipStars(pattern: PathPattern, positions: number[]): number[] {
  const all: number[] = [];
  for (const start of positions)
    for (let at = start; !all.includes(at); at++) {
      all.push(at);
      if (pattern[at] !== "**") break;
    }
  return all;
}

/** A stricter rule's match on a path. `root`, `pattern` and `path` must have been through `fold`. */
export function reachWidely(root: string, pattern: PathPattern, path: string): { hit: boolean; beneath: boolean } {
  if (!isWithin(root, path) && pattern[0] !== "**") return { hit: false, beneath: isWithin(path, root) };
  // Names in the root itself are skipped, or `**/build/**` would match all of a workspace in `/build/app`.
  const names = isWithin(root, path) ? namesOf(path.slice(root.length)) : namesBeyond(root, path);
  const { exact, above, beneath } = reach(pattern, names);
  return { hit: exact || above, beneath };
}

function namesBeyond(root: string, path: string): string[] {
  return namesOf(posix.relative(root, path)).filter((name) => name !== "..");
}

/** The last name in it that has no wildcard. */
export function lastLiteral(pattern: PathPattern): string | undefined {
  return pattern.map((step) => (step === "**" ? undefined : literalOf(step))).findLast(Boolean);
}
