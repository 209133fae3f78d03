import { type Dir, lstatSync, opendirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { posix } from "node:path";
import type { Disk, DiskEntry } from "../footprint/read-footprint.js";

/** Linux gives up on a path after this many links. */
const MOST_LINKS = 40;
/** No system call takes a longer path, so a longer one leads nowhere. */
const LONGEST_PATH = 4096;
const LARGEST_TEXT = 64 * 1024;
/** These lead somewhere else in each process, so ours says nothing of the tool's. */
const PER_PROCESS = /^\/(proc\/(self|thread-self)|dev\/(fd|stdin|stdout|stderr))$/;

export const localDisk: Disk = { realPath, kindOf, list, readText };

/** Step by step, as the kernel does: `link/..` is the parent of the link's target, and a dangling link still leads on. */
function realPath(path: string): string {
  if (path.length > LONGEST_PATH) return posix.normalize(path);
  const ahead = path.split("/").reverse();
  const reached: string[] = [];
  /** How many of the names reached are known to exist. Beneath one that does not, there is no link to find. */
  let existing = 0;
  let links = 0;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") reached.pop();
    else reached.push(name);
    existing = Math.min(existing, reached.length);
    if (existing !== reached.length - 1) continue;
    const next = `/${reached.join("/")}`;
    if (PER_PROCESS.test(next)) return [next, ...ahead.reverse()].join("/");
    const stats = attempt(() => lstatSync(next, { throwIfNoEntry: false }));
    const target = stats?.isSymbolicLink() && links++ < MOST_LINKS ? attempt(() => readlinkSync(next)) : undefined;
    if (target !== undefined) {
      reached.length = target.startsWith("/") ? 0 : reached.length - 1;
      existing = reached.length;
      ahead.push(...target.split("/").reverse());
    } else if (stats) existing++;
  }
  return `/${reached.join("/")}`;
}

function kindOf(path: string): "file" | "folder" | undefined {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return stats && (stats.isDirectory() ? "folder" : "file");
}

function list(folder: string, most: number): DiskEntry[] | undefined {
  const open = kindOf(folder) === "folder" ? attempt(() => opendirSync(folder)) : undefined;
  if (!open) return [];
  try {
    return attempt(() => readEntries(open, most));
  } finally {
    open.closeSync();
  }
}

function readEntries(folder: Dir, most: number): DiskEntry[] | undefined {
  const entries: DiskEntry[] = [];
  for (let entry = folder.readSync(); entry; entry = folder.readSync()) {
    if (entries.length >= most) return undefined;
    entries.push({ name: entry.name, kind: entry.isSymbolicLink() ? "link" : entry.isDirectory() ? "folder" : "file" });
  }
  return entries;
}

function readText(path: string): string | undefined {
  return attempt(() => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_TEXT ? readFileSync(path, "utf8") : undefined;
  });
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
