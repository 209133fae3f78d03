// The shape of the command catalogue's data. The files in `data/` are written with what is here.
import type { Kind, Word } from "../../core/footprint.js";

/**
 * By name. In a key, `,` separates commands that share one form, and `|` the other names of one command, whose usual
 * name comes first. A subcommand's name may have several words, as in `"rm|container rm"`.
 */
export type Forms = Record<string, Form>;

/** A program or a subcommand. */
export interface Form {
  /** Without a kind, no `Does` rule allows it. */
  does?: Kind[];
  /** What it does, for the person who is asked. */
  says?: string;
  /**
   * The flags that leave it doing what `does` says, written as in a `FlagTable`. Subcommands inherit them. A value
   * that seems to be a path counts as one, unless it is marked `=text`. A lone `*` permits every flag but the risky.
   */
  flags?: string;
  /** Flags that are permitted only before the subcommand. */
  before?: string;
  /** Flags that make it use another server, other settings or other files. Subcommands inherit them. */
  risky?: string;
  /** Flags that make it run a program of the line's choosing, which no `*` of an allow rule covers. Also inherited. */
  launches?: string;
  /** Its long flags have one dash, as Go's do. Subcommands inherit this. */
  oneDash?: boolean;
  /** The first operand ends its flags. */
  inOrder?: boolean;
  /**
   * By default (`mention`), an operand that seems to be a path counts as one. A pattern means text that must match it.
   * `overwrite` is for files and folders whose content it is sure to replace.
   */
  operands?: "mention" | "none" | "text" | "read" | "write" | "overwrite" | RegExp;
  /** It changes files that the line does not name. */
  changesUnnamed?: boolean;
  /** Exceptions. If any apply, the command has all of their kinds, in place of this form's `does` and `says`. */
  cases?: Case[];
  /** A function, since the hook starts for every call and should build only the programs that it meets. */
  commands?: () => Forms;
  runs?: Runner;
  script?: ScriptRunner;
  /** Its arguments are code, so that no pattern may be granted for it. */
  interprets?: boolean;
  /** For stricter rules: the command that this one is another way to say, program included. */
  means?: string;
  /** For stricter rules: words that are short for others. */
  shorthands?: [short: RegExp, long: string][];
  /** Files of the project that, where they exist, make it run the project's code. */
  loads?: string[];
  /** On a program: the `NAME=value` words that leave it doing the same. */
  variables?: RegExp;
}

/** It starts another command. */
export interface Runner {
  /**
   * `project`: here, with the project's tools, so that it does what that command does.
   * `elsewhere`: in a container or with other credentials. `unseen`: in a way that is not modelled.
   */
  where: "project" | "elsewhere" | "unseen";
  /** The command follows one of these words. Otherwise it follows the flags and `leading` operands. */
  after?: string[];
  /** How many operands come before the command, such as a container's name. */
  leading?: number | undefined;
  /** The first operand names a package of the workspace, and the rest are arguments for this program. */
  inPackage?: string;
  /** It downloads a program that the project does not have. */
  downloads?: boolean;
}

/** It runs a script that the project defines. */
export interface ScriptRunner {
  /** `targets` are not read, so they are judged by their names alone. */
  from: "package.json" | "mise" | "targets";
  /** Without this, the first operand names the script. */
  name?: string;
  /** Every operand names a script. */
  several?: boolean;
  /** A target that is harmless beside conventional ones, as `clean` is in `gradle clean test`. */
  also?: string;
  /** Flags after the name are the script's, with no need for `--`. */
  passesFlags?: boolean;
  /** Where there is no such script, it runs the program of that name. */
  orProgram?: boolean;
  /** The flags that make it run in every package of the workspace, or `true` if it always does. */
  everywhere?: string | true;
  /** The flag that makes it run in the root of the workspace. */
  atRoot?: string;
}

/**
 * Any of these flags; a flag's value; a pattern for the operands, joined by spaces; or a function, whose `undefined`
 * means that the answer is only known when the command runs. Flags that are not listed count among the operands.
 */
export type Test = string | { flags: string; value: RegExp } | RegExp | ((call: Call) => boolean | undefined);
export type Case = [when: Test, form: Form];

/** What a case's function may ask about the command. */
export interface Call {
  operands: Word[];
  /** The operands after `--`. */
  afterDashes: Word[];
  /** A heredoc. */
  input: Word | undefined;
  /** Whether any of these flags is given, in any spelling. */
  has(flags: string): boolean;
  values(flags: string): Word[];
  /** Undefined where the disk cannot tell. */
  exists(path: Word): boolean | undefined;
}

function doing(...does: Kind[]): (says: string, more?: Form) => Form {
  return (says, more) => ({ does, says, ...more });
}

export const inspect = doing("inspect");
export const query = doing("query");
export const record = doing("record");
export const build = doing("build");
export const install = doing("install");
export const publish = doing("publish");
export const destroy = doing("destroy");
export const destroyRemote = doing("publish", "destroy");
export const reveal = doing("reveal");
/** A form that has no kind: no `Does` rule allows it, and none stops it. */
export const unclassified: Form = {};

export function group(commands: () => Forms, more?: Form): Form {
  return { commands, ...more };
}

/** A test runner, linter or compiler. Each has hundreds of flags, and runs the project's code whichever are given. */
export function buildTool(says: string, flags = "", more?: Form): Form {
  return build(says, { flags: `* ${flags}`, ...more });
}

/** For a tool that rewrites its operands when it is given one of these flags. */
export function rewriting(flags: string): Form {
  return { cases: [[flags, build("rewrites files in place", { operands: "write" })]] };
}

/** A tool that rewrites its operands, unless it is given one of the `checking` flags. */
export function formatter(checking: string, flags = ""): Form {
  return buildTool("formats code", `${checking} ${flags}`, {
    operands: "write",
    cases: [[checking.replaceAll("|", " "), build("checks formatting", { operands: "read" })]],
  });
}

/** The usual names of folders that hold only what a build made. */
export const BUILD_OUTPUT = /^(\.\/)?(dist|build|out|coverage|target|\.(next|nuxt|turbo|svelte-kit|output|cache))\/?$/;
const REPORT_FOLDER = /^(site|test-results|storybook-static|\/tmp\/\w[\w-]*)\/?$/;

/** For a tool that empties its output folder first, which loses work if one of these flags names a folder of sources. */
export function emptiesFolder(flags: string): Case {
  const isOutput = (word: Word): boolean =>
    typeof word === "string" && (BUILD_OUTPUT.test(word) || REPORT_FOLDER.test(word));
  return [
    ({ values, exists }) => {
      const found = values(flags).map((word) => !isOutput(word) && exists(word));
      return found.includes(true) || (found.includes(undefined) ? undefined : false);
    },
    destroy("empties an existing folder, and writes its output there"),
  ];
}

/** Undefined if none of the known words matches, and another is only known when the command runs. */
export function anyMatches(words: Word[], pattern: RegExp): boolean | undefined {
  if (words.some((word) => typeof word === "string" && pattern.test(word))) return true;
  return words.every((word) => typeof word === "string") ? false : undefined;
}

/** One of the flags has a value that matches. */
export function valueMatches(flags: string, value: RegExp): Test {
  return { flags, value };
}
