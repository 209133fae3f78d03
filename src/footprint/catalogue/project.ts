// The project's own files, as a command that runs in it would find them.

import { posix } from "node:path";
import type { Script } from "../../core/footprint.js";
import { isJsonObject, type JsonObject } from "../../core/json.js";
import { isWithin } from "../path-pattern.js";
import { realPath } from "../paths.js";
import type { DiskEntry } from "../query.js";
import { chargeWork, type Recording } from "../recording.js";

export interface Project {
  recording: Recording;
  /** The line writes a file that was looked at, so what was read may not be what runs. */
  stale: boolean;
}

export interface Package {
  folder: string;
  /** Empty if the manifest could not be read. */
  manifest: JsonObject;
}

const MAX_LISTED = 500;
const DEEPEST_PACKAGE = 3;
const NO_PACKAGES = /^(\.|node_modules$|dist$|build$|target$|vendor$|src$)/;

/** The folder, and each one above it. */
export function foldersUp(folder: string): string[] {
  return folder === "/" ? [""] : [folder, ...foldersUp(posix.dirname(folder))];
}

export function fileExists(project: Project, path: string): boolean {
  const { recording } = project;
  chargeWork(recording, 50 + recording.changes.length);
  const exists = recording.query.disk?.kindOf(path) !== undefined;
  const real = exists ? realPath(recording, path) : path;
  project.stale ||= recording.changes.some((change) => isWithin(change.real, real) && (exists || change.real === real));
  return exists;
}

export function readFile(project: Project, path: string): string | undefined {
  const { recording } = project;
  const text = fileExists(project, path) ? recording.query.disk?.readText(realPath(recording, path)) : undefined;
  return text?.replace(/^\ufeff/, "");
}

export function listFolder({ recording }: Project, folder: string): DiskEntry[] {
  chargeWork(recording, 200);
  return recording.query.disk?.list(folder, MAX_LISTED) ?? [];
}

export function existsAbove(project: Project, folder: string, name: string): boolean {
  return foldersUp(folder).some((each) => fileExists(project, `${each}/${name}`));
}

function packageAt(project: Project, folder: string): Package | undefined {
  if (!fileExists(project, `${folder}/package.json`)) return undefined;
  try {
    const manifest: unknown = JSON.parse(readFile(project, `${folder}/package.json`) ?? "");
    return { folder, manifest: isJsonObject(manifest) ? manifest : {} };
  } catch {
    return { folder, manifest: {} };
  }
}

export function nearestPackage(project: Project, folder: string): Package | undefined {
  for (const each of foldersUp(folder)) {
    const found = packageAt(project, each);
    if (found) return found;
  }
  return undefined;
}

/** The package at the root of the monorepo that holds the folder, or else the nearest one. */
export function rootPackage(project: Project, folder: string): Package | undefined {
  for (const each of foldersUp(folder)) {
    const found = packageAt(project, each);
    if (found && (found.manifest.workspaces || fileExists(project, `${each}/pnpm-workspace.yaml`))) return found;
  }
  return nearestPackage(project, folder);
}

/** The packages near the top of a monorepo. Its own list of them is not consulted, so these may be too many. */
export function packagesBeneath(project: Project, root: string): Package[] {
  const packages: Package[] = [];
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    const found = depth > 0 ? packageAt(project, folder) : undefined;
    if (found) packages.push(found);
    else if (depth < DEEPEST_PACKAGE && queue.length < MAX_LISTED)
      for (const { name, kind } of listFolder(project, folder))
        if (kind === "folder" && !NO_PACKAGES.test(name)) queue.push({ folder: `${folder}/${name}`, depth: depth + 1 });
  }
  return packages.sort((a, b) => (a.folder < b.folder ? -1 : 1));
}

export interface FoundScript extends Script {
  /** Tells it from every other script. */
  key: string;
  /** Undefined where that cannot be told. */
  folder: string | undefined;
  /** The command's further arguments are added to its last line. */
  takesArguments: boolean;
}

export interface ScriptSearch {
  found: FoundScript[];
  /** Something may run that was not found, or could not be read. */
  unread: boolean;
}
