import type { Word } from "../../core/footprint.js";
import { OverLimit, type Place, type Recording, record, recordUnreadable } from "../recording.js";
import type { SyntaxNode } from "./parser.js";
import type { Scope } from "./scope.js";

/** The shell that a line is being followed through. */
export interface Shell {
  recording: Recording;
  /** After a command, its state if the command succeeded. */
  scope: Scope;
  /** The command that runs what is being read. */
  parent: number | undefined;
  guessed: boolean;
  depth: number;
  functions: Map<string, SyntaxNode[]>;
  /** The functions that are being followed. */
  calling: Set<string>;
  /** For each enclosing loop and function, the state in which `break`, `continue` or `return` left it. */
  exits: { scope?: Scope }[];
  /** An unknown program has run, and may have changed the disk. */
  diskMayDiffer: boolean;
  /** `/dev/stdout` is only harmless while no file that was opened for reading stands behind it. */
  streams: { named: boolean; rewired: boolean };
  /** The variables that arithmetic has created, and those that were given something other than a number. */
  assigned: { integers: Set<string>; texts: Map<string, Word> };
  /** The text that the positions of the current nodes refer to. */
  source: string;
  /** Follows a node, and returns the state if it fails. */
  walk(node: SyntaxNode): Scope;
  /** Parses and follows text, in the current state. */
  walkText(text: string): void;
}

export function placeOf({ scope, guessed }: Shell, parent?: number): Place {
  return { folders: scope.folders, parent, guessed };
}

export function markUnreadable(shell: Shell, text: string, cause: string): void {
  recordUnreadable(shell.recording, placeOf(shell), text, cause);
}

/** Something that is not a program and still needs a rule, such as setting `PATH`. */
export function recordStatement(shell: Shell, text: string, words: Word[], caution: string): void {
  record(shell.recording, placeOf(shell, shell.parent), { kind: "command", text, words, standing: "unknown", caution });
}

export function nested<T>(shell: Shell, follow: () => T): T {
  const { shellDepth } = shell.recording.query.limits;
  if (++shell.depth > shellDepth) throw new OverLimit(`it is nested more than ${shellDepth} deep (limits.shellDepth)`);
  const result = follow();
  shell.depth--;
  return result;
}

/** Nothing that happens inside changes the state outside. */
export function inSubshell(shell: Shell, follow: () => void): void {
  const { scope, exits } = shell;
  shell.exits = [];
  follow();
  shell.scope = scope;
  shell.exits = exits;
}

export function unordered<T>({ recording }: Shell, follow: () => T): T {
  recording.unordered++;
  const result = follow();
  recording.unordered--;
  return result;
}
