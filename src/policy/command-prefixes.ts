import type { CommandPart, Word } from "../core/footprint.js";
import { prefixesOf } from "../footprint/catalogue/prefixes.js";
import { isWithin } from "../footprint/path-pattern.js";
import { PROGRAMS } from "../footprint/programs/all-programs.js";
import { TASK_RUNNERS } from "../footprint/programs/task-runners.js";
import { isHarmlessVariable } from "../footprint/variables.js";

const followsPaths = (name: string): boolean => PROGRAMS.has(name) && !Object.hasOwn(TASK_RUNNERS, name);

/** The words that a granted prefix is compared with, or why no pattern may cover this command. */
export function plainWords(part: CommandPart, cwd: string): Word[] | string {
  if (part.caution) return `No pattern covers this command: ${part.caution}.`;
  if (part.explicit) return "No pattern covers this command: it may run another program.";
  if (!(part.variables ?? []).every(isHarmlessVariable))
    return "No pattern covers a command that runs under such a variable.";
  return part.plain?.folders.every((folder) => isWithin(cwd, folder)) ? part.plain.words : part.words;
}

/** The starts of the command that may be granted, longest first, or why there is none. */
export function commandPrefixes(part: CommandPart, cwd: string): string[][] | string {
  const words = plainWords(part, cwd);
  if (typeof words === "string") return words;
  const { prefixes, whyNone } = prefixesOf(words, followsPaths);
  // A known program's words are operands, which get patterns of their own.
  return whyNone ?? (part.standing === "unknown" ? prefixes : prefixes.slice(-1));
}

/** It runs another command, as `npx` does. */
export function isRunner({ words }: CommandPart): boolean {
  return prefixesOf(words, followsPaths).least > 0;
}

/** The command starts with the prefix, and the prefix reaches any command that it runs. */
export function hasPrefix(part: CommandPart, prefix: string[], cwd: string): boolean {
  const words = plainWords(part, cwd);
  if (typeof words === "string" || !prefix.every((word, at) => word === words[at])) return false;
  return prefix.length >= prefixesOf(words, followsPaths).least;
}
