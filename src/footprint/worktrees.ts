// Finds a repository's git worktrees on the agent's disk, and maps a folder to the same place in each of them.
import { posix } from "node:path";
import type { Part, WatchedPath, Worktrees } from "../core/footprint.js";
import { type Base, isWithin, resolveRoot } from "./path-pattern.js";
import type { Disk } from "./query.js";

const MAX_WORKTREES = 1000;

/**
 * The real root of each worktree of the repository that holds `folder`, the main one first. A worktree counts only
 * if the repository lists it and its own `.git` points back, so neither side can claim the other alone.
 */
export function worktreesAround(disk: Disk, folder: string): string[] {
  for (let root = folder; root !== "/"; root = posix.dirname(root)) {
    const gitFolder = gitFolderOf(disk, root);
    if (!gitFolder) continue;
    const isLinked = posix.basename(posix.dirname(gitFolder)) === "worktrees";
    const roots = worktreesOf(disk, isLinked ? posix.resolve(gitFolder, "../..") : gitFolder);
    if (roots.includes(root)) return roots;
  }
  return [];
}

/** Where the `.git` in this folder leads. It is a folder, or a file that names one. */
function gitFolderOf(disk: Disk, root: string): string | undefined {
  const entry = `${root}/.git`;
  const kind = disk.kindOf(entry);
  if (kind !== "file") return kind && entry;
  return pathIn(disk, entry, /^gitdir: (.+)/, root);
}

function pathIn(disk: Disk, file: string, pattern: RegExp, base: string): string | undefined {
  const path = pattern.exec(disk.readText(file) ?? "")?.[1];
  return path && disk.realPath(posix.resolve(base, path));
}

function worktreesOf(disk: Disk, repository: string): string[] {
  const linked = (disk.list(`${repository}/worktrees`, MAX_WORKTREES) ?? []).flatMap(({ name }) => {
    const record = `${repository}/worktrees/${name}`;
    const root = pathIn(disk, `${record}/gitdir`, /^(.+)\/\.git\s*$/, record);
    return root && gitFolderOf(disk, root) === record ? [root] : [];
  });
  if (posix.basename(repository) === ".git") return [posix.dirname(repository), ...linked];
  // A submodule's repository names its main worktree. A bare repository has none.
  const main = pathIn(disk, `${repository}/config`, /^\s*worktree = (.+)/m, repository);
  return main && gitFolderOf(disk, main) === repository ? [main, ...linked] : linked;
}

/** The repositories of these folders that have several worktrees. */
export function findWorktrees(disk: Disk, folders: string[]): Worktrees {
  const repositories: Worktrees = [];
  for (const folder of new Set(folders)) {
    const roots = worktreesAround(disk, folder);
    if (roots.length > 1 && !repositories.some(([main]) => main === roots[0])) repositories.push(roots);
  }
  return repositories;
}

/** Leaves out the worktrees that have nothing to do with a call, since its footprint is stored. */
export function worktreesTouched(worktrees: Worktrees, folders: string[], parts: Part[]): Worktrees {
  const paths = parts.flatMap((part) =>
    "real" in part ? [part.real, part.path] : part.kind === "command" ? (part.plain?.folders ?? []) : [],
  );
  const trees = parts.flatMap((part) => ("real" in part && part.tree ? [part.real] : []));
  const held = [...folders, ...paths];
  const isTouched = (root: string): boolean =>
    held.some((path) => isWithin(root, path)) || trees.some((tree) => isWithin(tree, root));
  return worktrees.map((roots) => roots.filter(isTouched)).filter((roots) => roots.length > 1);
}

/** The deepest of the folders that holds the path. Worktrees can be nested. */
export function innermost(folders: string[], path: string): string | undefined {
  let deepest: string | undefined;
  for (const folder of folders) if (isWithin(folder, path) && folder.length > (deepest?.length ?? 0)) deepest = folder;
  return deepest;
}

/** The same place as `folder` in the other worktrees. With `near`, only in the one that holds that path and those beneath it. */
export function counterparts(folder: string, worktrees: Worktrees = [], near?: string): string[] {
  return worktrees.flatMap((roots) => {
    const own = innermost(roots, folder);
    if (own === undefined) return [];
    const holder = near && innermost(roots, near);
    return roots
      .filter((root) => root !== own && (near === undefined || root === holder || isWithin(near, root)))
      .map((root) => root + folder.slice(own.length));
  });
}

/** Where a rule's path starts, for a path near `near`. One that starts in the workspace starts in each worktree. */
export function ruleRoots({ root }: WatchedPath, base: Base, worktrees: Worktrees | undefined, near: string): string[] {
  const own = resolveRoot(root, base);
  return root === "/" || root === "~" ? [own] : [own, ...counterparts(own, worktrees, near)];
}

/** The same for a stricter rule, in which a glob that starts with `**` already matches anywhere. */
export function stricterRoots(path: WatchedPath, base: Base, worktrees: Worktrees | undefined, near: string): string[] {
  return ruleRoots(path, base, path.glob.startsWith("**/") ? undefined : worktrees, near);
}
