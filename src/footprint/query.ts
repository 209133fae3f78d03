import type { Bindings, WatchedPath } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import type { Limits } from "../core/limits.js";

/** The agent's disk. Paths are absolute. Never throws. */
export interface Disk {
  /** The path after symlinks, whether or not its end exists yet. `plain` saves looking twice at one folder for one call. */
  realPath(path: string, plain?: Set<string>): string;
  /** What is there, after symlinks; undefined for nothing. */
  kindOf(path: string): "file" | "folder" | undefined;
  /** Empty for what is not a readable folder; undefined when it holds more than `most` entries. */
  list(folder: string, most: number): DiskEntry[] | undefined;
  /** A small regular file's text; undefined for anything else. */
  readText(path: string): string | undefined;
}

export interface DiskEntry {
  name: string;
  kind: "file" | "folder" | "link";
}

export interface FootprintQuery {
  tool: string;
  args: JsonObject;
  /** Absolute and real, as is `home`. */
  cwd: string;
  home: string;
  bindings: Bindings;
  limits: Limits;
  /** Absent in the ledger, which never looks at the agent's disk. */
  disk?: Disk;
  /** What stricter rules name, to be looked for in folders that are read or written whole. Without it, those ask. */
  watched?: WatchedPath[];
  /** The policies' workspace roots, whose other git worktrees are looked for. Absolute, or relative to `cwd`. */
  workspaces?: string[];
  /** The folder of the outermost run. A command that runs outside it is judged as if it began with a `cd`. */
  origin?: string | undefined;
}
