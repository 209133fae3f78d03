// What several hosts send, or expect, alike.
import { dirname, isAbsolute } from "node:path";
import { HoldpointError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { localDisk } from "../../gate/disk.js";
import type { HostCall } from "./dialect.js";

/** Hosts write a value that they lack as null, or as empty text. */
export function textIn(payload: JsonObject, field: string): string | undefined {
  const value = payload[field] ?? "";
  if (typeof value === "string") return value || undefined;
  throw new HoldpointError("invalid_input", `The hook's input has a ${field} that is not text.`);
}

export function commonFields(payload: JsonObject, defaultFolder?: string): Omit<HostCall, "bookkeeping"> {
  const tool = textIn(payload, "tool_name");
  if (!tool) throw new HoldpointError("invalid_input", "The hook's input has no tool_name.");
  const cwd = textIn(payload, "cwd") ?? defaultFolder ?? process.cwd();
  if (!isAbsolute(cwd)) throw new HoldpointError("invalid_input", "The hook's input has a cwd that is not absolute.");
  return {
    tool,
    cwd,
    project: defaultFolder ?? cwd,
    args: payload.tool_input,
    id: textIn(payload, "tool_use_id"),
    conversation: textIn(payload, "session_id"),
    transcript: typeof payload.transcript_path === "string" ? payload.transcript_path : undefined,
    subagent: textIn(payload, "agent_type"),
  };
}

/** The path from the folder to a real path inside it. Empty for a path that is not inside. */
export function pathBeneath(folder: string, realPath: string): string {
  const start = `${localDisk.realPath(folder)}/`;
  return realPath.startsWith(start) ? realPath.slice(start.length) : "";
}

/** The folder and those above it, without the root. */
export function foldersUpFrom(folder: string): string[] {
  return folder === dirname(folder) ? [] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** Claude Code and Codex take the same answer to `PermissionRequest`. */
export function permissionAnswer(decision: JsonObject): JsonObject {
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
}
