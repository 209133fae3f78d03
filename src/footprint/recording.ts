import { posix } from "node:path";
import type { Part, UnreadablePart, Word, Worktrees } from "../core/footprint.js";
import { clip } from "../text/visible.js";
import type { FootprintQuery } from "./query.js";
import type { Wildcard } from "./wildcard.js";
import { findWorktrees } from "./worktrees.js";

const MAX_PARTS = 4096;
/** Counted in characters handled, and the like. It bounds what loops, braces and globs can multiply. */
const MAX_WORK = 2_000_000;
const MAX_ENTRIES = 100_000;
const MAX_SCRIPT_WORK = 300_000;

/** The footprint of one call, while it is being read. */
export interface Recording {
  query: FootprintQuery;
  /** The argument that is being read. */
  argument: string;
  parts: Part[];
  /** By text, path or host: the index of the one part that has it, or those of several by their JSON. */
  alike: Map<string, number | Map<string, number>>;
  realPaths: Map<string, string>;
  /** What the disk has found to exist and to be no link. */
  plainPaths: Set<string>;
  workLeft: number;
  /** How many more entries of folders may be listed. */
  entriesLeft: number;
  /** Above zero in a loop, a pipeline or the background, where what is written later may happen first. */
  unordered: number;
  changes: Change[];
  diskLookups: DiskLookup[];
  /** Words that came from a glob ending in a bare `*`. */
  starMatches: Set<string>;
  /** A search has passed over what git ignores. */
  trustsIgnoreFiles?: boolean;
  /** Found on first use, by `worktreesFor`. */
  worktrees?: Worktrees;
  /** Why none of the line's programs counts as known. */
  lineCaution?: string | undefined;
  /** Index of the catalogued command, such as `npm test`, that names or runs the next parts. */
  behind?: number | undefined;
  scripts: {
    /** The package scripts that are being followed, outermost first. */
    open: string[];
    /** How many have been found. */
    count: number;
    /** The innermost has a conventional name, such as `test`. */
    conventional: boolean;
    workLeft: number;
  };
}

/** A command's working folders, and the `parent` and `guessed` that its parts get. */
export interface Place {
  /** Every folder that it may run in, as the shell spells it; undefined when that cannot be told. */
  folders: string[] | undefined;
  parent?: number | undefined;
  guessed?: boolean | undefined;
}

/** Something that the line itself does to the disk. */
export interface Change {
  kind: "write" | "remove" | "link";
  real: string;
}

/** Something that was looked up on the disk before the line ran. The line's first `after` changes could outdate it. */
export type DiskLookup = { after: number; place: Place; real: string } & (
  | { kind: "glob"; name: Wildcard }
  | { kind: "read" | "write"; spelt: string; tree: boolean }
  | { kind: "copy"; to: string }
);

/** Ends the reading of an argument. Its message is the cause. */
export class OverLimit extends Error {}

type NewPart<Each = Part> = Each extends Part ? Omit<Each, "argument" | "parent" | "guessed"> : never;

export function startRecording(query: FootprintQuery): Recording {
  return {
    query,
    argument: "",
    parts: [],
    alike: new Map(),
    realPaths: new Map(),
    plainPaths: new Set(),
    workLeft: Math.max(MAX_WORK, 16 * query.limits.shellBytes),
    entriesLeft: MAX_ENTRIES,
    unordered: 0,
    changes: [],
    diskLookups: [],
    starMatches: new Set(),
    scripts: { open: [], count: 0, conventional: false, workLeft: MAX_SCRIPT_WORK },
  };
}

/** Returns the part's index. The same part twice is kept once. The draft becomes the part. */
export function record(recording: Recording, { parent, guessed }: Place, draft: NewPart): number {
  const { parts } = recording;
  const part = draft as Part;
  part.argument = recording.argument;
  if (parent !== undefined) part.parent = parent;
  if (guessed) part.guessed = true;
  if (recording.behind !== undefined) part.behind = recording.behind;
  chargeWork(recording, sizeOf(part) / 4);
  const known = indexOf(recording, part);
  if (known < parts.length) return known;
  if (parts.length >= MAX_PARTS) throw new OverLimit(`it has more than ${MAX_PARTS} parts`);
  return parts.push(part) - 1;
}

/** Where the part is, or will be. Only parts with the same text, path or host are compared in full, which is slow. */
function indexOf({ parts, alike }: Recording, part: Part): number {
  const subject = "text" in part ? part.text : "real" in part ? part.real : part.host;
  const earlier = alike.get(subject);
  if (earlier === undefined) {
    alike.set(subject, parts.length);
    return parts.length;
  }
  const byJson = typeof earlier === "number" ? new Map([[JSON.stringify(parts[earlier]), earlier]]) : earlier;
  const json = JSON.stringify(part);
  const index = byJson.get(json) ?? parts.length;
  alike.set(subject, byJson.set(json, index));
  return index;
}

/** Roughly the length of its JSON. */
function sizeOf(part: Part): number {
  if ("real" in part) return 64 + part.path.length + part.real.length;
  if (part.kind === "fetch") return 64 + part.host.length;
  if (part.kind === "unreadable") return 64 + part.text.length + part.cause.length;
  const { text, words, variables, spelt, plain } = part;
  return 80 + text.length + lengthOf(words) + lengthOf(variables) + lengthOf(spelt) + lengthOf(plain?.words);
}

function lengthOf(words: Word[] | undefined): number {
  let length = 0;
  for (const word of words ?? [])
    length += typeof word === "string" ? word.length + 3 : word.text.length + word.prefix.length + 32;
  return length;
}

export function recordUnreadable(
  recording: Recording,
  place: Place,
  text: string,
  cause: string,
  access?: UnreadablePart["access"],
): void {
  record(recording, place, { kind: "unreadable", text: clip(text, 200), cause, ...(access && { access }) });
}

export function workspaceRoots({ cwd, workspaces = ["."] }: FootprintQuery): string[] {
  return workspaces.map((root) => posix.resolve(cwd, root));
}

export function worktreesFor(recording: Recording): Worktrees {
  const { query } = recording;
  recording.worktrees ??= query.disk ? findWorktrees(query.disk, workspaceRoots(query)) : [];
  return recording.worktrees;
}

export function chargeWork(recording: Recording, work: number): void {
  recording.workLeft -= work;
  if (recording.workLeft < 0) throw new OverLimit("it expands to more than can be checked");
}

export function changesSoFar(recording: Recording): number {
  return recording.unordered > 0 ? Number.POSITIVE_INFINITY : recording.changes.length;
}

export function textOf(word: Word): string {
  return typeof word === "string" ? word : word.text;
}
