// Guesses about a program whose flags are not known: which of its words are paths or URLs, which of those paths it
// may write, and which flags may start another program.
import { posix } from "node:path";
import type { Word } from "../../core/footprint.js";
import { fold, isWithin } from "../path-pattern.js";
import { locate, normalize, recordPath, seemsPath } from "../paths.js";
import { type Effect, knownPrefix } from "../programs/reading.js";
import { type Place, type Recording, recordUnreadable, workspaceRoots } from "../recording.js";
import { isInHostFolder, steersPrograms } from "../sensitive-paths.js";
import { hasScheme, recordFetch } from "../urls.js";
import type { Shell } from "./shell.js";

const MAX_MENTIONS = 256;
const OUTPUT_FLAG =
  /^(-o|-out|--([\w-]+-)?(out(put)?|log|report|junit-?xml|dest(ination)?|save|export|write)([-_]?(file|dir(ectory)?|path|to))?)$/i;
const IN_PLACE_FLAG = /^--(in-?place|write|fix)$/;
const LAUNCHING_FLAG = /^(?!--no-)--?([\w-]+[.-])?(exec|pager|editor|script-shell|wrapper)(=|$)/;

/** The flags that, going by their names, run a program of the line's choosing. */
export function launchingFlags(args: Word[]): Word[] {
  return args.filter((word) => LAUNCHING_FLAG.test(knownPrefix(word)));
}

/**
 * Records the words that seem to be paths or URLs, so that a stricter rule can meet them. `effects` are those that the
 * program's own table has recorded. With `mayWrite`, nothing else says what the program does with its paths.
 */
export function recordMentions(shell: Shell, parent: number, args: Word[], effects: Effect[], mayWrite: boolean): void {
  const { recording } = shell;
  const place = { folders: shell.scope.folders, parent, guessed: true };
  if (effects.some((effect) => effect.kind === "script" || (effect.kind === "run" && !effect.guessed))) return;
  const named = new Set<Word>();
  for (const effect of effects) {
    if ("word" in effect) named.add(effect.word);
    if (effect.kind === "transfer") for (const word of [...effect.sources, effect.target]) named.add(word);
  }
  // A package script is the project's own code, so only its output flags count as writes.
  const guessesWrites = mayWrite && recording.scripts.open.length === 0;
  const editsInPlace = guessesWrites && args.some((word) => IN_PLACE_FLAG.test(knownPrefix(word)));
  let count = 0;
  for (const [at, each] of args.entries()) {
    const word = typeof each === "string" ? each : withHomeExpanded(each.text, recording.query.home);
    if (word === undefined || named.has(word)) continue;
    const [, attached, value = ""] = /^(?:([\w-]+)=|-o(?=[./]))?@?(.*)$/s.exec(word) ?? [];
    const flag = attached ?? (word.startsWith("-o") ? "-o" : args[at - 1]);
    const isUrl = hasScheme(value);
    if (!isUrl && (value.startsWith("-") || !seemsPath(recording, place, value))) continue;
    if (++count > MAX_MENTIONS) recordUnreadable(recording, place, "…", "it names too many paths to check", "read");
    else if (isUrl) recordFetch(recording, place, value);
    else {
      const path = place.folders || value.startsWith("/") ? value : normalize(`${recording.query.cwd}/${value}`);
      const isOutput = typeof flag === "string" && OUTPUT_FLAG.test(flag);
      const writes = isOutput || editsInPlace || (guessesWrites && mayBeWritten(recording, place, path));
      recordPath(recording, place, path, { access: writes ? "write" : "read" });
    }
  }
}

/** Bash expands the `~` in `if=~/x` and zsh does not, so the word is unknown. Bash's reading is the guess. */
function withHomeExpanded(text: string, home: string): string | undefined {
  return /^\w+=~(\/[\w./-]*)$/.exec(text)?.[1]?.replace(/^/, () => home);
}

function mayBeWritten(recording: Recording, place: Place, word: string): boolean {
  return (locate(place, word) ?? []).some(
    (path) => isGuarded(recording, normalize(path)) || isNewOutside(recording, path),
  );
}

/** A coding agent's folders are left out, since programs are given the scripts in them to run. */
function isGuarded({ query: { cwd } }: Recording, path: string): boolean {
  const inner = fold(isWithin(cwd, path) ? path.slice(cwd.length) : path);
  return steersPrograms(inner) && !isInHostFolder(inner);
}

/** A file that is not there cannot be an input. Its folder must be there, or the word is more likely a URL's path. */
function isNewOutside({ query, changes }: Recording, spelt: string): boolean {
  const { disk, cwd } = query;
  const path = normalize(spelt);
  const folder = posix.dirname(path);
  if (!disk || folder === "/" || !/^[\w.+-]+$/.test(posix.basename(path))) return false;
  if ([cwd, ...workspaceRoots(query)].some((root) => isWithin(root, path))) return false;
  const real = disk.realPath(path);
  return !disk.kindOf(path) && disk.kindOf(folder) === "folder" && !changes.some((each) => isWithin(each.real, real));
}
