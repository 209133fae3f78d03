// What a confined command may touch, worked out from the terms that its call was judged by.
import { posix } from "node:path";
import type { Part, WatchedPath } from "../core/footprint.js";
import { fold, isWithin, namesOf, parsePathPattern, reachWidely, resolveRoot } from "../footprint/path-pattern.js";
import { matchesWildcard } from "../footprint/wildcard.js";
import type { ClaimedCall } from "./claimed-run.js";
import { localDisk } from "./disk.js";

export { fold, isWithin } from "../footprint/path-pattern.js";
export { isHookSettings, isHostExtension, isPolicyFile, isSecret } from "../footprint/sensitive-paths.js";

/** Plain data, with real paths. */
export interface Bounds {
  workspace: string;
  /** False where the run works outside a policy's workspace. */
  writable: boolean;
  cwd: string;
  home: string;
  /** What the policy's stricter rules name. Their roots are absolute. */
  closed: WatchedPath[];
  storePaths: string[];
}

export interface ClosedPath {
  root: string;
  writeOnly: boolean;
  meet(path: string): { hit: boolean; beneath: boolean };
  /** A quick test of a folded name. If it fails, a path of that name is a hit only if its folder is one. */
  mayEndIn(name: string): boolean;
  /** It can match beneath any folder. */
  anywhere: boolean;
}

export function compileClosed({ root, glob, writeOnly }: WatchedPath): ClosedPath {
  const [folded, pattern] = [fold(root), parsePathPattern(fold(glob))];
  const last = pattern.findLast((step) => step !== "**");
  return {
    root,
    writeOnly,
    meet: (path) => reachWidely(folded, pattern, fold(path)),
    mayEndIn: (name) => last === undefined || matchesWildcard(last, name),
    anywhere: pattern[0] === "**",
  };
}

export function boundsOf({ run, workspaces, watched, storePaths, footprint }: ClaimedCall): Bounds {
  const { cwd, home } = run;
  const all = workspaces.map((each) => posix.resolve(cwd, each));
  const writable = all.every((each) => isWithin(each, cwd));
  const [narrowest = cwd] = all.sort((a, b) => b.length - a.length);
  const own = process.env.HOLDPOINT_HOME ? [localDisk.realPath(posix.resolve(process.env.HOLDPOINT_HOME))] : [];
  return {
    cwd,
    home,
    writable,
    // A policy kept in the home folder must not open all of it.
    workspace: writable && !isWithin(narrowest, home) ? narrowest : cwd,
    storePaths: [...storePaths, ...own].filter((store) => !isWithin(store, cwd)),
    closed: watched
      .map((path) => ({ ...path, root: resolveRoot(path.root, run) }))
      .filter((path) => !wasAnswered(path, footprint?.parts ?? []))
      .flatMap((path) => [path, ...throughLinks(path)]),
  };
}

/** A claimed call that names a path of this rule has been approved under it, so the path need not be closed. */
function wasAnswered(watched: WatchedPath, parts: Part[]): boolean {
  const { root, writeOnly, meet } = compileClosed(watched);
  return parts.some(
    (part) =>
      (part.kind === "write" || (part.kind === "read" && !writeOnly)) &&
      isWithin(root, part.real) &&
      meet(part.real).hit,
  );
}

/** The same rule for the real path, where the part before its first wildcard goes through a symlink. */
function throughLinks({ root, glob, writeOnly }: WatchedPath): WatchedPath[] {
  const names = namesOf(glob);
  const wild = names.findIndex((name) => /[*?[\\]/.test(name));
  const plain = wild < 0 ? names.length : wild;
  const spelt = posix.join(root, ...names.slice(0, plain));
  const real = localDisk.realPath(spelt);
  return real === spelt ? [] : [{ root: real, glob: names.slice(plain).join("/"), writeOnly }];
}
