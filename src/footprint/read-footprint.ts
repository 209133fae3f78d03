import type { Binding, Bindings, Footprint } from "../core/footprint.js";
import type { JsonObject } from "../core/json.js";
import type { Limits } from "../core/limits.js";

/** The agent's disk. Paths are absolute. Never throws. */
export interface Disk {
  /** The path after symlinks, whether or not its end exists yet. */
  realPath(path: string): string;
  /** What is there, after symlinks; undefined for nothing. */
  kindOf(path: string): "file" | "folder" | undefined;
  /** Empty for what is not a readable folder; undefined when it holds more than `most` entries. */
  list(folder: string, most: number): DiskEntry[] | undefined;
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
}

const BUILT_IN: Bindings = { exec: { shell: "command" } };

export function bindingFor(tool: string, bindings: Bindings): Binding | undefined {
  return [bindings, BUILT_IN].find((table) => Object.hasOwn(table, tool))?.[tool];
}

/** The top-level arguments that hold the tool's command, paths or URLs. */
export function boundArguments(binding: Binding): string[] {
  const { shell, read = [], write = [], fetch = [] } = binding;
  return [...(shell ? [shell] : []), ...read, ...write, ...fetch];
}

/** What a call would do; undefined for a tool with no binding. Never throws on a call's content. */
export async function readFootprint(query: FootprintQuery): Promise<Footprint | undefined> {
  const argument = bindingFor(query.tool, query.bindings)?.shell;
  return argument ? { parts: [{ kind: "command", argument, text: String(query.args[argument]) }] } : undefined;
}
