import { posix } from "node:path";
import type { Word } from "../../core/footprint.js";
import { recordGitOperands, recordGitOutput } from "../git-operands.js";
import { recordPatch } from "../patch.js";
import { locate, type PathUse, realPath, recordPath, seemsPath } from "../paths.js";
import type { Effect, FoundWord } from "../programs/reading.js";
import { type Place, type Recording, recordUnreadable, textOf } from "../recording.js";
import { recordTransfer } from "../transfer.js";
import { recordFetch } from "../urls.js";
import { noteStream } from "./redirects.js";
import { freshScope, joinScopes, type Scope } from "./scope.js";
import { inSubshell, markUnreadable, nested, placeOf, type Shell } from "./shell.js";

export interface Invocation {
  words: Word[];
  /** The `NAME=value` words before it. */
  variables: Word[];
  /** As written. Absent for a command that another one runs. */
  spelt?: string[];
  /** The text of a heredoc. */
  input?: Word | undefined;
}

export type Recorded = Pick<Invocation, "variables" | "input"> & { text: string; index: number };
export type Run = (shell: Shell, invocation: Invocation) => Scope;

/** Returns the state on failure, if the command ran another in the shell itself. */
export function recordEffects(shell: Shell, command: Recorded, effects: Effect[], run: Run): Scope | undefined {
  const { recording } = shell;
  let place = placeOf(shell, command.index);
  let failed: Scope | undefined;
  for (const effect of effects)
    switch (effect.kind) {
      case "path":
        noteStream(shell, effect.word);
        recordOperand(recording, place, effect.word, effect);
        if (effect.access === "enter") place = moved(recording, place, effect.word);
        break;
      case "perhaps-read":
        if (typeof effect.word !== "string" || seemsPath(recording, place, effect.word))
          recordPath(recording, place, effect.word, { access: "read" });
        break;
      case "perhaps-write":
        if (locate(place, effect.word)?.some((path) => recording.query.disk?.kindOf(path)) ?? true)
          recordPath(recording, place, effect.word, { access: "write" });
        break;
      case "guessed-write":
        recordPath(recording, { ...place, guessed: true }, effect.word, { access: "write" });
        break;
      case "explicit":
        break;
      case "git-operands":
        recordGitOperands(recording, place, effect);
        break;
      case "git-output":
        recordGitOutput(recording, place, effect.word);
        break;
      case "fetch":
        recordFetch(recording, place, effect.word);
        break;
      case "transfer":
        for (const word of [...effect.sources, effect.target]) noteStream(shell, word);
        recordTransfer(recording, place, effect);
        break;
      case "patch":
        recordPatch(recording, place, effect.text);
        break;
      case "repository":
        if (place.folders?.some((folder) => isInBareRepository(recording, realPath(recording, folder))))
          recording.lineCaution ??= "git would obey the settings of a bare repository here";
        break;
      case "unreadable":
        recordUnreadable(
          recording,
          effect.guessed ? { ...place, guessed: true } : place,
          command.text,
          effect.cause,
          effect.access,
        );
        break;
      default:
        failed = runInner(shell, place, command, effect, run) ?? failed;
    }
  return failed;
}

function recordOperand(recording: Recording, place: Place, word: Word | FoundWord, use: PathUse): void {
  if (typeof word === "string" || !("beneath" in word) || use.access === "enter") {
    recordPath(recording, place, word, use);
    return;
  }
  const { folder, filter } = word.beneath;
  // A program that descends by itself takes more than the names that find chose.
  const tree = use.tree ? { links: true } : filter;
  recordPath(recording, place, folder, {
    access: use.access,
    tree: use.access === "remove" ? { ...tree, links: false } : tree,
  });
  if (use.access !== "read") recording.lineCaution ??= "it changes whatever find finds";
}

function moved(recording: Recording, place: Place, word: Word): Place {
  return { ...place, folders: locate(place, word)?.map((folder) => realPath(recording, folder)) };
}

/** The real folders that options such as `git -C` move to; undefined if one is unknown. */
export function plainFolders(shell: Shell, effects: Effect[]): string[] | undefined {
  let place = placeOf(shell);
  const folders: string[] = [];
  for (const effect of effects) {
    if (effect.kind !== "path" || effect.access !== "enter") continue;
    place = moved(shell.recording, place, effect.word);
    if (!place.folders) return undefined;
    folders.push(...place.folders);
  }
  return folders;
}

function isInBareRepository({ query: { disk } }: Recording, folder: string): boolean {
  for (let at = folder; disk && at !== "/" && !disk.kindOf(`${at}/.git`); at = posix.dirname(at))
    if (disk.kindOf(`${at}/HEAD`) === "file" && posix.basename(at) !== ".git") return true;
  return false;
}

function runInner(
  shell: Shell,
  place: Place,
  outer: Recorded,
  effect: Effect & { kind: "run" | "script" },
  run: Run,
): Scope | undefined {
  const { parent, guessed } = shell;
  const variables = [...outer.variables, ...((effect.kind === "run" && effect.variables) || [])];
  let failed: Scope | undefined;
  shell.parent = outer.index;
  shell.guessed ||= effect.guessed === true;
  nested(shell, () => {
    if (effect.kind === "run" && effect.inShell) {
      const before = shell.scope;
      failed = run(shell, { words: effect.words, variables, input: outer.input });
      // In zsh, `command cd` runs a program of that name, which leaves the shell as it was.
      failed = joinScopes(before, failed);
      shell.scope = joinScopes(before, shell.scope);
      return;
    }
    inSubshell(shell, () => {
      const folders = effect.elsewhere ? undefined : place.folders;
      const movesHome = variables.some((word) => textOf(word).startsWith("HOME="));
      const { inheritedAssignments, variables: values } = shell.scope;
      shell.scope = { ...freshScope(folders, movesHome ? undefined : values.get("HOME")), inheritedAssignments };
      if (effect.kind === "run") run(shell, { words: effect.words, variables, input: outer.input });
      else runScript(shell, effect.word, variables);
    });
  });
  Object.assign(shell, { parent, guessed });
  return failed;
}

function runScript(shell: Shell, script: Word, variables: Word[]): void {
  if (typeof script !== "string") {
    markUnreadable(shell, script.text, "its commands are only known when it runs");
    return;
  }
  // A new shell starts from its real folder if it does not trust the `PWD` that it is given.
  const folders = shell.scope.folders?.flatMap((folder) => [...new Set([folder, realPath(shell.recording, folder)])]);
  shell.scope = { ...shell.scope, folders, inheritedAssignments: [...shell.scope.inheritedAssignments, ...variables] };
  shell.walkText(script);
}

export function quote(word: Word): string {
  if (typeof word !== "string") return word.text;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
