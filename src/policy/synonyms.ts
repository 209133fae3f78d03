// The catalogue's other ways to write a command, applied to stricter rules and to the commands that they judge.
import type { CommandPart, Word } from "../core/footprint.js";
import { usualForms } from "../footprint/catalogue/synonyms.js";
import type { CommandPattern, PatternWord } from "./command-pattern.js";

const ofPatterns = new WeakMap<CommandPattern, CommandPattern[]>();
const ofCommands = new WeakMap<CommandPart, Word[][]>();

/** The pattern with the usual names of its program and subcommands. None for a program that the catalogue lacks. */
export function synonymsOf(pattern: CommandPattern): CommandPattern[] {
  const cached = ofPatterns.get(pattern);
  if (cached) return cached;
  const last = pattern.words.at(-1)?.raw === "*" ? pattern.words.slice(-1) : [];
  const own = pattern.words.slice(0, pattern.words.length - last.length);
  const words = own.map(({ literal, raw }): Word => literal ?? { text: raw, prefix: "" });
  const asPattern = (word: Word): PatternWord =>
    own[words.indexOf(word)] ?? { raw: word as string, wildcard: [...(word as string)], literal: word as string };
  const synonyms = usualForms(words, false).map((form) => ({ words: [...form.map(asPattern), ...last] }));
  ofPatterns.set(pattern, synonyms);
  return synonyms;
}

/** The command's words as they are, and in their usual forms. */
export function spellingsOf(part: CommandPart): Word[][] {
  const spellings = ofCommands.get(part) ?? [part.words, ...usualForms(part.words, true)];
  ofCommands.set(part, spellings);
  return spellings;
}
