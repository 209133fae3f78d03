import type { Binding, Footprint } from "../core/footprint.js";
import { ownValue } from "../core/json.js";
import { clip } from "../text/visible.js";
import { bindingFor, boundArguments } from "./bindings.js";
import { recordInterference } from "./interference.js";
import { watchKey } from "./path-pattern.js";
import type { FootprintQuery } from "./query.js";
import {
  OverLimit,
  type Recording,
  recordUnreadable,
  startRecording,
  workspaceRoots,
  worktreesFor,
} from "./recording.js";
import { enterFolder, recordArguments } from "./tool-arguments.js";
import { recordUnboundArguments } from "./unbound-arguments.js";
import { worktreesTouched } from "./worktrees.js";

export { bindingFor, boundArguments } from "./bindings.js";
export type { Disk, DiskEntry, FootprintQuery } from "./query.js";

/** Loaded on demand and kept, since even a repeated `import()` costs more than parsing a line. */
let shellReader: typeof import("./shell/read-line.js") | undefined;

/** What a call would do; undefined for a tool with no binding. Never throws on a call's content. */
export async function readFootprint(query: FootprintQuery): Promise<Footprint | undefined> {
  const binding = bindingFor(query.tool, query.bindings);
  if (!binding) return undefined;
  const recording = startRecording(query);
  if (binding.shell) shellReader ??= await import("./shell/read-line.js");
  try {
    const place = enterFolder(recording, binding);
    const present = recordArguments(recording, place, binding) || hasCommand(query, binding);
    if (hasCommand(query, binding)) shellReader?.recordShell(recording, place, binding);
    recordUnboundArguments(recording, place, binding);
    if (!present) {
      recording.argument = binding.shell ?? boundArguments(binding)[0] ?? "";
      recordUnreadable(recording, place, recording.argument, "the argument that says what it does is missing");
    }
    recordInterference(recording);
  } catch (error) {
    // A parser that overflows its stack, or fails in any other way, has not read the call.
    const cause = error instanceof OverLimit ? error.message : "it could not be parsed";
    const value = ownValue(query.args, recording.argument);
    const text = clip(typeof value === "string" ? value : recording.argument, 200);
    recording.parts.push({ kind: "unreadable", argument: recording.argument, text, cause });
  }
  return finish(recording);
}

function hasCommand({ args }: FootprintQuery, { shell }: Binding): boolean {
  return shell !== undefined && ownValue(args, shell) != null;
}

function finish(recording: Recording): Footprint {
  const { query, parts, lineCaution } = recording;
  for (const part of lineCaution ? parts : []) {
    if (part.kind !== "command") continue;
    if (part.standing === "known") Object.assign(part, { standing: "unknown", caution: lineCaution });
    if (part.does?.complete) part.does.complete = false;
  }
  if (!query.disk) return { parts, withoutDisk: true };
  const footprint: Footprint = { parts };
  if (query.watched?.length && parts.some((part) => "tree" in part))
    footprint.searchedFor = query.watched.map((path) => watchKey(path, query));
  if (parts.some((part) => "real" in part || "plain" in part)) {
    const worktrees = worktreesTouched(worktreesFor(recording), workspaceRoots(query), parts);
    if (worktrees.length > 0) footprint.worktrees = worktrees;
  }
  return footprint;
}
