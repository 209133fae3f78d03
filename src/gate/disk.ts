import { type Dir, lstatSync, opendirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { posix } from "node:path";
import type { Disk, DiskEntry } from "../footprint/read-footprint.js";

/** Linux gives up on a path after this many links. */
const MAX_LINKS = 40;
/** No system call takes a longer path, so a longer one leads nowhere. */
const MAX_PATH_LENGTH = 4096;
const MAX_TEXT_BYTES = 64 * 1024;
/** These lead somewhere else in each process, so ours says nothing of the tool's. */
const PER_PROCESS = /^\/(proc\/(self|thread-self)|dev\/(fd|stdin|stdout|stderr))$/;
const NO_THROW = { throwIfNoEntry: false } as const;

export const localDisk: Disk = { realPath, kindOf, list, readText };

/** Step by step, as the kernel does: `link/..` is the parent of the link's target, and a dangling link still leads on. */
function realPath(path: string, plain?: Set<string>): string {
  if (path.length > MAX_PATH_LENGTH) return posix.normalize(path);
  const ahead = path.split("/").reverse();
  let reached = "";
  /** How many of the last names reached do not exist. Beneath one that does not, there is no link to find. */
  let missing = 0;
  let links = 0;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      reached = reached.slice(0, Math.max(0, reached.lastIndexOf("/")));
      missing = Math.max(0, missing - 1);
      continue;
    }
    const next = `${reached}/${name}`;
    if (missing > 0) missing++;
    else if (!plain?.has(next)) {
      if (PER_PROCESS.test(next)) return [next, ...ahead.reverse()].join("/");
      const stats = orUndefined(() => lstatSync(next, NO_THROW));
      const isLink = stats?.isSymbolicLink();
      const target = isLink && links++ < MAX_LINKS ? orUndefined(() => readlinkSync(next)) : undefined;
      if (target !== undefined) {
        if (target.startsWith("/")) reached = "";
        ahead.push(...target.split("/").reverse());
        continue;
      }
      if (!stats) missing++;
      else if (!isLink) plain?.add(next);
    }
    reached = next;
  }
  return reached || "/";
}

function kindOf(path: string): "file" | "folder" | undefined {
  const stats = orUndefined(() => statSync(path, NO_THROW));
  return stats && (stats.isDirectory() ? "folder" : "file");
}

function list(folder: string, most: number): DiskEntry[] | undefined {
  const open = kindOf(folder) === "folder" ? orUndefined(() => opendirSync(folder)) : undefined;
  if (!open) return [];
  try {
    return orUndefined(() => readEntries(open, most));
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
  return orUndefined(() => {
    const stats = lstatSync(path, NO_THROW);
    return stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? readFileSync(path, "utf8") : undefined;
  });
}

function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
