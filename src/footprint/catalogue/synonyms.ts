// Other ways to write the same command, so that a stricter rule for one of them stops them all.
import type { Word } from "../../core/footprint.js";
import { programName } from "../program-name.js";
import { knownPrefix } from "../programs/reading.js";
import { type Entry, type FormMatch, findForms, programEntry, readArguments, spellingsIn } from "./lookup.js";

/**
 * The command with the usual names of its program and subcommands, and with shorthands written out. There are none for
 * a program that the catalogue lacks. `anyVersion` also takes `python3.12` for `python`, which a rule must not do:
 * one that names `python2` does not mean `python3`.
 */
export function usualForms(words: Word[], anyVersion: boolean): Word[][] {
  return formsOf(words, anyVersion).flatMap((found) => {
    const { entry, earlier } = found;
    const path = usualPath(found);
    const flags = earlier.flatMap((level) => level.words);
    const shorthands = entry.form.shorthands ?? entry.program.shorthands ?? [];
    const args = found.args.flatMap((word): Word[] => {
      const start = knownPrefix(word);
      const [short, long] = shorthands.find(([each]) => each.test(start)) ?? [];
      if (!short || !long) return [word];
      const words = start
        .replace(short, long)
        .split(" ")
        .filter((each) => each !== "" && each !== "-");
      return typeof word === "string" ? words : [...words.slice(0, 1), { ...word, prefix: words[1] ?? "" }];
    });
    return [[...path, ...args, ...flags], ...asScript(found, path, flags)];
  });
}

/** The name that all of a program's usual forms start with. */
export function usualProgram(program: string): string | undefined {
  const entry = programEntry(programName(program));
  return entry?.form.means?.split(" ")[0] ?? entry?.path[0];
}

function formsOf([program, ...args]: Word[], anyVersion: boolean): FormMatch[] {
  const entry = typeof program === "string" ? programEntry(programName(program), anyVersion) : undefined;
  return entry ? findForms(entry, args) : [];
}

function usualPath({ entry, args }: FormMatch): string[] {
  const { program, form, path } = entry;
  const given = readArguments(entry, args, false).options.flags.map(([name]) => name);
  const applies = (flag: string): boolean => spellingsIn(entry, flag)?.some((each) => given.includes(each)) ?? false;
  const means = form.cases?.find(([test, { means }]) => means && typeof test === "string" && applies(test))?.[1].means;
  return means?.split(" ") ?? [...(program.means?.split(" ") ?? path.slice(0, 1)), ...path.slice(1)];
}

/** `npm test`, `npm run test` and `npm run-script test` all become `npm run:test`. */
function asScript({ entry, args }: FormMatch, path: string[], flags: Word[]): Word[][] {
  const { script } = entry.form;
  if (!script || script.several) return [];
  const name = script.name ?? readArguments(entry, args, true).options.operands[0];
  if (typeof name !== "string") return [];
  return [[path[0] as string, `run:${name}`, ...args.filter((word) => script.name || word !== name), ...flags]];
}

/** Gives the spellings that a flag has in this command. */
export function flagSpellings(words: Word[]): (flag: string) => string[] {
  const entries: Entry[] = formsOf(words, true).flatMap(({ entry, earlier }) => [
    entry,
    ...earlier.map((level) => level.entry),
  ]);
  return (flag) =>
    entries.reduce<string[] | undefined>((found, entry) => found ?? spellingsIn(entry, flag), undefined) ?? [flag];
}
