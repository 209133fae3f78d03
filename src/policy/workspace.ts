// The folders in which a mode lets an agent work.
import { posix } from "node:path";
import type { PolicySource } from "../core/policy.js";
import { isWithin } from "../footprint/path-pattern.js";
import { counterparts, innermost } from "../footprint/worktrees.js";
import type { JudgedCall } from "./judged-call.js";

export interface Workspace {
  /** The policy file's folder or, without a file, the run's. Relative paths in rules start here. */
  root: string;
  /** The root, and the same folder in each other git worktree that the call touches. */
  roots: string[];
  /** The folders that the policy's `workspace` key adds. */
  added: string[];
  home: string;
}

/** The fields of a policy that decide its workspace. */
interface WorkspaceSettings {
  source: PolicySource;
  workspace: string[];
}

/** What the `workspace` key takes: no glob, variable or Windows path. */
export function isFolderPath(text: string): boolean {
  return text !== "" && !/[*\\]|^(\$|~[^/]|[a-z]:)/i.test(text);
}

export function workspaceRoot(policy: WorkspaceSettings, cwd: string): string {
  return policy.source.file ? posix.dirname(policy.source.file) : cwd;
}

/** `cwd` is the folder of the run that brought the policy. */
export function workspaceFor(
  policy: WorkspaceSettings | undefined,
  cwd: string,
  { footprint, run }: JudgedCall,
): Workspace {
  const root = policy ? workspaceRoot(policy, cwd) : cwd;
  const added = (policy?.workspace ?? []).flatMap((written) => {
    const folder = posix.resolve(
      root,
      written.replace(/^~/, () => run.home),
    );
    // On macOS these are links, and paths are compared by where they lead.
    return /^\/(tmp|var)(\/|$)/.test(folder) ? [folder, `/private${folder}`] : [folder];
  });
  return { root, roots: [root, ...counterparts(root, footprint?.worktrees)], added, home: run.home };
}

/** `path` is absolute and real. An added folder such as `/tmp` does not bring in a home folder that lies beneath it. */
export function isInWorkspace({ roots, added, home }: Workspace, path: string): boolean {
  const holds = (folder: string): boolean => isWithin(folder, path);
  return (
    roots.some(holds) || added.some((folder) => holds(folder) && (isWithin(home, folder) || !isWithin(home, path)))
  );
}

/** The root in the worktree that holds the path. */
export function rootNear({ root, roots }: Workspace, path: string): string {
  return innermost(roots, path) ?? root;
}
