import { closeSync, constants, openSync, readlinkSync } from "node:fs";
import { dirname } from "node:path";
import { HoldpointError } from "../../core/errors.js";
import { type Bounds, isWithin } from "../../gate/bounds.js";
import type { Found } from "./survey.js";
import type { View } from "./view.js";

const O_PATH = 0o10000000;
/** Each takes a descriptor, and bubblewrap's time grows with their square. */
const MAX_MOUNTS = 500;
/** Holdpoint loads code as it goes, so a command that could change this folder would be out at the next call. */
const OWN_CODE = /^.*?\/node_modules(?=\/)/.exec(decodeURIComponent(new URL(import.meta.url).pathname))?.[0];

type Treatment = "writable" | "fixed" | "no file" | "no folder";

/** Outermost first. */
function guardsFor({ workspace, writable }: Bounds, view: View, found: Found[]): [string, Treatment][] {
  const inSight = (path: string): boolean =>
    isWithin(workspace, path) || view.shown.some((each) => isWithin(each.path, path));
  const guards = new Map<string, Treatment>([[workspace, writable ? "writable" : "fixed"]]);
  if (OWN_CODE && isWithin(workspace, OWN_CODE)) guards.set(OWN_CODE, "fixed");
  for (const { path, kind, hidden } of found.toSorted((a, b) => Number(a.hidden) - Number(b.hidden))) {
    if (kind !== "link" && inSight(path))
      guards.set(path, !hidden ? "fixed" : kind === "file" ? "no file" : "no folder");
  }
  // A mount point cannot be renamed, so nothing guarded can be moved away with its folder.
  for (const path of [...guards.keys(), ...found.map((each) => each.path)])
    for (let folder = dirname(path); isWithin(workspace, folder) && !guards.has(folder); folder = dirname(folder))
      guards.set(folder, "writable");

  const isCovered = (path: string, own: Treatment): boolean => {
    for (let folder = dirname(path); folder !== "/"; folder = dirname(folder)) {
      const above = guards.get(folder);
      if (above === "no folder" || (above === "fixed" && (own === "writable" || own === "fixed"))) return true;
    }
    return false;
  };
  return [...guards].filter(([path, own]) => !isCovered(path, own)).sort(([a], [b]) => a.length - b.length);
}

/** Held open, so that a command running beside this one cannot put a link in its place before it is mounted. */
function hold(path: string, held: number[]): void {
  const descriptor = openSync(path, O_PATH | constants.O_NOFOLLOW);
  held.push(descriptor);
  if (readlinkSync(`/proc/self/fd/${descriptor}`) !== path)
    throw new Error(`${path} moved while it was being checked.`);
}

function baseMounts({ shown, links }: View, home: string): string[] {
  const scratch = [...new Set(["/tmp", "/var/tmp", home])].filter((path) => path !== "/");
  const mounts = [
    ...scratch.map((path) => ["--tmpfs", path]),
    ...shown.map(({ path }) => ["--ro-bind", path, path]),
    ...links.map(({ path, target }) => ["--symlink", target, path]),
  ].sort((a, b) => String(a.at(-1)).length - String(b.at(-1)).length);
  // Root needs no capability to write some of /proc/sys.
  return ["--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc", ...mounts.flat()];
}

/** bubblewrap's arguments, and the descriptors that they name, from `first` on. The caller closes those. */
export function planMounts(
  bounds: Bounds,
  view: View,
  found: Found[],
  first: number,
): { args: string[]; held: number[] } {
  const guards = guardsFor(bounds, view, found);
  if (guards.length > MAX_MOUNTS) {
    const message = `The sandbox would have to guard ${guards.length} paths, and its limit is ${MAX_MOUNTS}. Work in a smaller folder, or name folders in the policy in place of their files.`;
    throw new HoldpointError("limit_exceeded", message);
  }
  const held: number[] = [];
  const mount = ([path, treatment]: [string, Treatment]): string[] => {
    // No device opens on such a mount, so a read fails and does not pass for an empty file.
    if (treatment === "no file") return ["--ro-bind", "/dev/null", path];
    if (treatment === "no folder") return ["--tmpfs", path];
    hold(path, held);
    return [treatment === "fixed" ? "--ro-bind-fd" : "--bind-fd", String(first + held.length - 1), path];
  };
  const emptied = guards.flatMap(([path, treatment]) => (treatment === "no folder" ? ["--remount-ro", path] : []));
  try {
    return {
      args: [...baseMounts(view, bounds.home), ...guards.flatMap(mount), ...emptied, "--remount-ro", "/"],
      held,
    };
  } catch (error) {
    for (const descriptor of held) closeSync(descriptor);
    throw error;
  }
}
