/** What a call would do, as far as its arguments tell. A tool with no binding has none. */
export interface Footprint {
  parts: Part[];
  /** The keys of the path patterns that its folders were searched for. */
  searchedFor?: string[];
  /** Read without the agent's disk: no link was followed, no glob expanded and no folder searched. */
  withoutDisk?: boolean;
  /** The git worktrees that hold the workspace or a part, since the ledger cannot look for them. */
  worktrees?: Worktrees;
}

/** For each repository, the real roots of its worktrees. */
export type Worktrees = string[][];

export type Part = CommandPart | PathPart | FetchPart | UnreadablePart;

interface PartOrigin {
  /** The top-level argument that the part was read from. A part from a secret argument is masked. */
  argument: string;
  /** Index of the command that has this part as an operand, or runs it. A redirect has none. */
  parent?: number;
  /** Only suspected, like the operand of an unknown program. It can meet a stricter rule, and needs no allowance. */
  guessed?: boolean;
  /** Index of the catalogued command, such as `uv run` or `npm test`, that names or runs this part. */
  behind?: number;
}

/** A word of a command, after expansion. */
export type Word = string | UnknownWord;

export interface UnknownWord {
  /** As written. */
  text: string;
  /** What it is sure to start with. */
  prefix: string;
  /** It may become any number of words. */
  several?: boolean;
}

export interface CommandPart extends PartOrigin {
  kind: "command";
  text: string;
  /** The program and its arguments. */
  words: Word[];
  /**
   * `passive`: it only arranges other commands, as `cd` and `timeout` do, and needs no rule.
   * `known`: the other parts say all that it does. `unknown`: it may do anything.
   */
  standing: "passive" | "known" | "unknown";
  /** Why a program that is usually known is not, this time. Never quotes the call. */
  caution?: string;
  /** The `NAME=value` words that it runs under. */
  variables?: Word[];
  /** The words as written, where an expansion changed them. */
  spelt?: string[];
  /** The words without harmless global options, and the real folders that those options move to. */
  plain?: { words: Word[]; folders: string[] };
  /** Indexes of the words that may make it run a program or write unnamed files. An allow rule has to spell them. */
  explicit?: number[];
  /** A shell function that starts copies of itself. */
  multiplies?: boolean;
  /** What the command catalogue says of it. Absent for a program that is not there. */
  does?: Behaviour;
  /** The package scripts or tasks that it runs, as they were on the disk. */
  scripts?: Script[];
}

/** What a command can do, as `Does(…)` rules name it. */
export const KINDS = ["inspect", "query", "record", "build", "install", "publish", "destroy", "reveal"] as const;
export type Kind = (typeof KINDS)[number];

export interface Behaviour {
  kinds: Kind[];
  /** Further kinds that it might have, because of a word that is only known when it runs. */
  perhaps?: Kind[];
  /** In plain words, such as "discards uncommitted changes". Never quotes the call. */
  summary?: string;
  /** The form is known throughout, so its kinds and the parts behind it say all that it does. */
  complete?: boolean;
  /** The real folders that it may run in. */
  folders?: string[];
  /** It runs scripts with conventional names, such as `test`, so what cannot be read in them counts as `build`. */
  conventional?: boolean;
}

export interface Script {
  name: string;
  /** The real file that defines it. */
  file: string;
  text: string;
}

export interface PathPart extends PartOrigin {
  kind: "read" | "write";
  /** Absolute, as spelt. */
  path: string;
  /** Absolute, after symlinks. */
  real: string;
  /** The folder only becomes the working one. */
  entered?: boolean;
  /** All beneath it is meant too. Once `searched`, what is sensitive or watched there has a part of its own. */
  tree?: "searched" | "unsearched";
  /** A coding agent's own plan, memory or output file. Modes count any use of it as a read in the workspace. */
  hostFile?: boolean;
  /** It came from a `*` that takes the whole of its folder. */
  sweeping?: boolean;
}

export interface FetchPart extends PartOrigin {
  kind: "fetch";
  host: string;
  /** Without the colon. */
  scheme: string;
  port?: number;
}

export interface UnreadablePart extends PartOrigin {
  kind: "unreadable";
  text: string;
  /** Never quotes the call. */
  cause: string;
  /** Set when only a path or a host is unknown, and not what is done with it. */
  access?: "read" | "write" | "fetch";
}

/** Which of a tool's arguments hold a command, a path or a URL. */
export interface Binding {
  /** A line of bash, or a program and its arguments as a list. */
  shell?: string;
  read?: string[];
  write?: string[];
  fetch?: string[];
  /** The folder that the command runs in, and that relative paths start from. */
  cwd?: string[];
  /** A folder whose files are read, except those that git ignores. The working folder when absent. */
  search?: string[];
  /** A glob that chooses the files of a search, ignored ones included. */
  filter?: string[];
  /** A glob of names to list, from the working folder. */
  glob?: string[];
  /** Globs of files to read. */
  readGlob?: string[];
  /** A source and its new name. */
  move?: [string, string];
  /** A patch in the format of Codex's `apply_patch`. */
  patch?: string[];
  /** Text whose URLs are all fetched. */
  links?: string[];
  /** Input for a shell that cannot be parsed. */
  foreignShell?: string[];
  /** Names the shell that runs the command. */
  shellProgram?: string;
  /** The tool only shares a name with one that we know, so all its parts are guesses. */
  guessed?: boolean;
}

/** By tool name. These add to the built-in ones. */
export type Bindings = Record<string, Binding>;

/** A glob of names beneath a folder. One that starts with `**` is also met outside that folder. */
export interface WatchedPath {
  /** Absolute, `~`, or relative to the run's folder. */
  root: string;
  glob: string;
  /** Reading it is of no concern. */
  writeOnly: boolean;
}

/** Equal for two parts that do the same thing. An approval covers the parts that were shown, by this key. */
export function partKey(part: Part): string {
  switch (part.kind) {
    case "command":
    case "unreadable":
      return `${part.kind}:${part.text}`;
    case "read":
    case "write":
      return `${part.kind}:${part.real}`;
    case "fetch":
      return `fetch:${part.host}`;
  }
}

/** A symlink takes the part somewhere other than where its path says. */
export function isRedirected(part: Part): boolean {
  return (part.kind === "read" || part.kind === "write") && part.path !== part.real;
}

/** What a card says of a command, beyond its text. */
export interface CommandNote {
  /** Index into the card's footprint. */
  part: number;
  /** In plain words, such as "discards uncommitted changes". */
  does?: string;
  /** The package scripts or tasks that it runs. */
  scripts?: Script[];
}

/** Whether a command would now run other script lines than the approved footprint showed for it. */
export function scriptsChanged(approved: Footprint | undefined, fresh: Footprint | undefined): boolean {
  const scriptsOf = (footprint: Footprint | undefined): string[] | undefined => {
    const read = footprint?.parts.flatMap((part) => (part.kind === "command" && part.scripts ? [part.scripts] : []));
    return read?.length ? read.flat().map(({ name, file, text }) => JSON.stringify([name, file, text])) : undefined;
  };
  // A footprint from an earlier version, or one read without the disk, has no scripts to compare with.
  const [shown, now] = [scriptsOf(approved), scriptsOf(fresh)];
  return shown !== undefined && now !== undefined && shown.join() !== now.join();
}
