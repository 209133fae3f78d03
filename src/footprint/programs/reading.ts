import type { CommandPart, UnknownWord, UnreadablePart, Word } from "../../core/footprint.js";
import type { PathUse } from "../paths.js";
import type { Transfer } from "../transfer.js";
import type { TreeFilter } from "../tree.js";

/** Tells what one program would do with its arguments, and with a heredoc if it is given one. Pure. */
export type Program = (args: Word[], input: Word | undefined) => Reading;

export interface Reading {
  standing: CommandPart["standing"];
  /** The harm that this use of the program could do. With one, the standing is `unknown`. */
  caution?: string | undefined;
  /** In order: an `enter` moves the effects after it. */
  effects: Effect[];
  /** The arguments without harmless global options. */
  plain?: Word[] | undefined;
}

export type Effect =
  | ({ kind: "path"; word: Word } & PathUse)
  /** A read if it seems to be a path. Otherwise it is something else, such as a branch. */
  | { kind: "perhaps-read"; word: Word }
  /** A write if there is such a file. */
  | { kind: "perhaps-write"; word: string }
  /** A write that only the name of a flag or a subcommand suggests. */
  | { kind: "guessed-write"; word: Word }
  /** One of the command's own words, for `CommandPart.explicit`. */
  | { kind: "explicit"; argument: Word }
  | ({ kind: "git-operands" } & GitOperands)
  | { kind: "git-output"; word: Word }
  | { kind: "fetch"; word: Word }
  | ({ kind: "transfer" } & Transfer)
  | { kind: "patch"; text: string }
  /** It obeys the git repository that it runs in. */
  | { kind: "repository" }
  /** `inShell`: in the shell itself, so it can be `cd`. `elsewhere`: in a folder that cannot be told. */
  | { kind: "run"; words: Word[]; variables?: Word[]; guessed?: boolean; inShell?: boolean; elsewhere?: boolean }
  | { kind: "script"; word: Word; guessed?: boolean; elsewhere?: boolean }
  | { kind: "unreadable"; cause: string; access?: Access; guessed?: boolean };

export interface GitOperands {
  /** `search` reads all beneath its paths, as `git grep` does. `compare` may, as `git diff` does with two folders. */
  use: "names" | "search" | "compare";
  revisionsOrPaths: Word[];
  /** Those after `--`. */
  paths: Word[];
}

export type Access = NonNullable<UnreadablePart["access"]>;

/** The `{}` of `find`: any of the files beneath a folder. */
export interface FoundWord extends UnknownWord {
  beneath: { folder: string; filter: TreeFilter };
}

/** An unknown word that git printed: a commit's hash, or a range that starts with one. The hash is empty if git failed. */
export interface RevisionWord extends UnknownWord {
  revision?: "commit" | "range";
}

export const SOME_WORDS: UnknownWord = { text: "…", prefix: "", several: true };

const MAX_CLIMBS = 16;

export function known(effects: Effect[], caution?: string): Reading {
  return { standing: caution ? "unknown" : "known", caution, effects };
}

export function unknown(effects: Effect[] = []): Reading {
  return { standing: "unknown", effects };
}

export function reads(word: Word, tree?: TreeFilter): Effect {
  return { kind: "path", word, access: "read", tree };
}

export function writes(word: Word, tree?: TreeFilter): Effect {
  return { kind: "path", word, access: "write", tree };
}

/** On its way to `a/../b`, a program that makes missing folders makes `a` too. */
export function foldersPassed(path: Word): Effect[] {
  if (typeof path !== "string") return [];
  const names = path.split("/").filter((name, at) => at === 0 || (name !== "" && name !== "."));
  const climbs = names.flatMap((name, at) => (name === ".." && !/^\.{0,2}$/.test(names[at - 1] ?? "") ? [at] : []));
  if (climbs.length > MAX_CLIMBS) return [writes({ text: path, prefix: "" })];
  return climbs.map((at) => writes(names.slice(0, at).join("/")));
}

export function explicit(argument: Word): Effect {
  return { kind: "explicit", argument };
}

/** Paths or hosts that the line does not name. They may meet any stricter rule, and need no allowance. */
export function mayUse(access: Access): Effect {
  return {
    kind: "unreadable",
    cause: "a flag lets it use paths or hosts that the line does not name",
    access,
    guessed: true,
  };
}

export function mayBeFlag(word: Word): boolean {
  return typeof word === "string" ? word.length > 1 && word[0] === "-" : word.prefix === "" || word.prefix[0] === "-";
}

export function revisionOf(word: string | RevisionWord): RevisionWord["revision"] {
  return typeof word === "object" && word.prefix === "" ? word.revision : undefined;
}

export function isSeveral(word: Word | undefined): boolean {
  return typeof word === "object" && word.several === true;
}

/** The word from its `start`th character. */
export function restOf(word: Word, start: number): Word {
  return typeof word === "string" ? word.slice(start) : { ...word, prefix: word.prefix.slice(start) };
}

export function knownPrefix(word: Word): string {
  return typeof word === "string" ? word : word.prefix;
}
