// The changes that the file tools of common hosts would make, from their arguments alone. Whatever is not
// understood in full is left to be drawn as plain arguments.
import { isJsonObject, type Json, type JsonObject, ownValue, sameJson } from "../../src/core/json.js";
import { compare, type DiffLine, wholeLines } from "./compare.js";

export interface FileChange {
  path: string;
  /** Such as "every occurrence". */
  remark?: string;
  lines: DiffLine[];
}

interface FileChanges {
  files: FileChange[];
  /** The arguments that the files show in full. */
  covers: string[];
}

const MAX_LINES = 3000;
const MAX_EDITS = 50;

const PATHS = ["file_path", "path"];
const CONTENTS = ["content", "file_text"];
const PAIRS = [
  ["old_string", "new_string"],
  ["oldText", "newText"],
  ["old_str", "new_str"],
] as const;

const WRITERS = ["Write", "write_file"];
const EDITORS = ["Edit", "MultiEdit", "replace", "edit_file"];
const BOTH = ["str_replace_editor", "str_replace_based_edit_tool"];

/** The one of these names that holds text. With two, nobody can say which the tool would use. */
function soleText(args: JsonObject, names: string[]): [name: string, text: string] | undefined {
  const [name, ...others] = names.filter((each) => args[each] !== undefined);
  const text = name && args[name];
  return name && others.length === 0 && typeof text === "string" ? [name, text] : undefined;
}

function readReplacement(path: string, edit: JsonObject): FileChanges | undefined {
  const [names, ...others] = PAIRS.filter((pair) => pair.some((name) => edit[name] !== undefined));
  const [before, after] = names?.map((name) => edit[name]) ?? [];
  if (!names || others.length > 0 || typeof before !== "string" || typeof after !== "string") return undefined;
  const all = edit.replace_all;
  return {
    files: [{ path, remark: all === true ? "every occurrence" : undefined, lines: compare(before, after) }],
    covers: typeof all === "boolean" ? [...names, "replace_all"] : [...names],
  };
}

function readEdits(path: string, edits: Json[]): FileChanges | undefined {
  if (edits.length === 0 || edits.length > MAX_EDITS) return undefined;
  const files: FileChange[] = [];
  for (const [index, edit] of edits.entries()) {
    const read = isJsonObject(edit) ? readReplacement(path, edit) : undefined;
    const [file] = read?.files ?? [];
    if (!file || read?.covers.length !== Object.keys(edit as JsonObject).length) return undefined;
    const place = edits.length > 1 && `edit ${index + 1} of ${edits.length}`;
    files.push({ ...file, remark: [place, file.remark].filter(Boolean).join(", ") });
  }
  return { files, covers: ["edits"] };
}

const PATCH_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/;
const PATCH_REMARKS: Record<string, string> = { Add: "new file", Delete: "deleted" };
const PATCH_KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "same", "": "same" };

/** Codex's format, which is a diff already. */
function readPatch(patch: string): FileChange[] | undefined {
  const lines = patch.trim().split("\n");
  if (lines.shift() !== "*** Begin Patch" || lines.pop() !== "*** End Patch") return undefined;
  const files: FileChange[] = [];
  for (const line of lines) {
    const [, verb = "", path] = PATCH_HEADER.exec(line) ?? [];
    const [file, kind] = [files.at(-1), PATCH_KINDS[line.slice(0, 1)]];
    if (path) files.push({ path, remark: PATCH_REMARKS[verb], lines: [] });
    else if (!file) return undefined;
    else if (/^(@@|\*\*\* (Move to: |End of File$))/.test(line)) file.lines.push({ kind: "note", pieces: [line] });
    // Codex trims a line before it looks for a header, so what seems context may start another file.
    else if (!kind || /^[\s\u0085]*\*\*\* /.test(line)) return undefined;
    else file.lines.push({ kind, pieces: [line.slice(1)] });
  }
  return files.length > 0 ? files : undefined;
}

function readChanges(tool: string, args: JsonObject): FileChanges | undefined {
  if (tool === "apply_patch") {
    const patch = soleText(args, ["command", "input", "patch"]);
    const files = patch && readPatch(patch[1]);
    return patch && files && { files, covers: [patch[0]] };
  }
  const [pathName, path] = soleText(args, PATHS) ?? [];
  if (pathName === undefined || path === undefined) return undefined;
  const content = [...WRITERS, ...BOTH].includes(tool) ? soleText(args, CONTENTS) : undefined;
  if (content) {
    const file = { path, remark: "whole file, replacing any that is there", lines: wholeLines("added", content[1]) };
    return { files: [file], covers: [pathName, content[0]] };
  }
  if (![...EDITORS, ...BOTH].includes(tool)) return undefined;
  const read = Array.isArray(args.edits) ? readEdits(path, args.edits) : readReplacement(path, args);
  return read && { files: read.files, covers: [pathName, ...read.covers] };
}

export function readFileChanges(tool: string, args: JsonObject): FileChanges | undefined {
  const changes = readChanges(tool.replace(/^mcp__.*__/, ""), args);
  const lines = changes?.files.reduce((sum, file) => sum + 1 + file.lines.length, 0) ?? 0;
  return lines <= MAX_LINES ? changes : undefined;
}

function asText(value: Json | undefined, other: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" && typeof other === "string" ? value : JSON.stringify(value, null, 2);
}

/** What an edit did to each argument that it touched. */
export function changedArguments(before: JsonObject, after: JsonObject): FileChange[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) => {
    const [old, now] = [ownValue(before, name), ownValue(after, name)];
    if (sameJson(old, now)) return [];
    const lines = compare(asText(old, now), asText(now, old));
    if (lines.length <= MAX_LINES) return { path: name, lines };
    const changed = lines.filter((line) => line.kind !== "same").slice(0, MAX_LINES);
    return { path: name, remark: `changed lines only, ${MAX_LINES} at most`, lines: changed };
  });
}
