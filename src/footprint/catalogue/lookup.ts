// Finds the form that a command's words name, and reads its arguments by that form's flags.
import type { Word } from "../../core/footprint.js";
import { type FlagTable, flagsOf, type Options, parseOptions } from "../programs/options.js";
import { knownPrefix } from "../programs/reading.js";
import { allPrograms } from "./data/all.js";
import type { Form, Forms } from "./form.js";

/** A form, with what it inherits. */
export interface Entry {
  form: Form;
  /** The usual names of the program and its subcommands. */
  path: string[];
  program: Form;
  flags: string;
  risky: string;
  launches: string;
  oneDash: boolean;
}

/** One way to read a command: the form that its subcommands lead to. */
export interface FormMatch {
  entry: Entry;
  /** What follows the last subcommand. */
  args: Word[];
  /** The flags that came before a subcommand, as each level read them. */
  earlier: { entry: Entry; table: FlagTable; options: Options; words: Word[] }[];
  /** How many arguments came before `args`. */
  used: number;
  /** No flag before a subcommand was unlisted. */
  sure: boolean;
}

export const RISKY_FLAG = "a flag makes it run another program, or use other settings";
/** An unlisted flag may take a value, so each one before a subcommand doubles the ways to read the line. */
const MAX_READINGS = 16;

type Names = Map<string, { form: Form; usual: string[] }>;
const indexes = new WeakMap<() => Forms, Names>();

function namesOf(forms: () => Forms): Names {
  const cached = indexes.get(forms);
  if (cached) return cached;
  const names: Names = new Map();
  for (const [key, form] of Object.entries(forms()))
    for (const command of key.split(",")) {
      const spellings = command.trim().split("|");
      const named = { form, usual: (spellings[0] as string).split(" ") };
      for (const spelling of spellings) names.set(spelling, named);
    }
  indexes.set(forms, names);
  return names;
}

const entries = new Map<string, Entry>();

/** `python3.12` and `gcc-14` are found under the name without its version. */
export function programEntry(name: string, anyVersion = true): Entry | undefined {
  const names = namesOf(allPrograms);
  const named = names.get(name) ?? (anyVersion ? names.get(name.replace(/-?\d+(\.\d+)*$/, "")) : undefined);
  return named && entryFor(named.form, named.usual, undefined);
}

function entryFor(form: Form, usual: string[], parent: Entry | undefined): Entry {
  const path = [...(parent?.path ?? []), ...usual];
  const key = path.join(" ");
  const entry = entries.get(key) ?? {
    form,
    path,
    program: parent?.program ?? form,
    flags: `${parent?.flags ?? ""} ${form.flags ?? ""}`,
    risky: `${parent?.risky ?? ""} ${form.risky ?? ""}`,
    launches: `${parent?.launches ?? ""} ${form.launches ?? ""}`,
    oneDash: form.oneDash ?? parent?.oneDash ?? false,
  };
  entries.set(key, entry);
  return entry;
}

export function permitsAnyFlag({ flags }: Entry): boolean {
  return /(^|\s)\*(\s|$)/.test(flags);
}

const tables = new WeakMap<Entry, [anywhere: FlagTable, inOrder: FlagTable]>();

export function tableOf(entry: Entry, inOrder: boolean): FlagTable {
  let pair = tables.get(entry);
  if (!pair) {
    const spelt = (specs: string): string => (entry.oneDash ? specs.replace(/(^|[\s|])-(?!-)/g, "$1--") : specs);
    const permitted = spelt(`${entry.form.before ?? ""} ${entry.flags}`.replaceAll("*", ""));
    const table = {
      permitted,
      risky: { [spelt(entry.risky)]: RISKY_FLAG },
      runs: spelt(entry.launches),
      keepsUnlisted: true,
    };
    pair = [table, { ...table, inOrder: true }];
    tables.set(entry, pair);
  }
  return pair[inOrder ? 1 : 0];
}

/** Go's `-run` is read as `--run`, so that it is not taken for `-r -u -n`. */
export function withTwoDashes(word: Word): Word {
  if (!/^-[a-z]/i.test(knownPrefix(word))) return word;
  return typeof word === "string" ? `-${word}` : { ...word, prefix: `-${word.prefix}` };
}

export function readArguments(entry: Entry, args: Word[], inOrder: boolean): { table: FlagTable; options: Options } {
  const table = tableOf(entry, inOrder);
  return { table, options: parseOptions(table, entry.oneDash ? args.map(withTwoDashes) : args) };
}

export function isFlag(word: Word): boolean {
  return word !== "-" && knownPrefix(word).startsWith("-");
}

/** The flags among the operands, which are those that the table does not list. */
export function unlistedIn({ operands, beforeDashes }: Options, inOrder: boolean): Word[] {
  const own = operands.slice(0, beforeDashes);
  const first = inOrder ? own.findIndex((word) => !isFlag(word)) : -1;
  return (first < 0 ? own : own.slice(0, first)).filter(isFlag);
}

/** Every way to read the arguments, the likeliest first. There is one unless an unlisted flag precedes a subcommand. */
export function findForms(program: Entry, args: Word[]): FormMatch[] {
  const all: FormMatch[] = [];
  let readings = 0;

  function descend(found: FormMatch, from: number): void {
    const { entry, args } = found;
    if (!entry.form.commands || ++readings > MAX_READINGS) return void all.push(found);
    const { options } = readArguments(entry, args.slice(from), true);
    const unlisted = unlistedIn(options, true);
    const at = args.length - options.operands.length + unlisted.length;
    const [named, length] = subcommandAt(entry.form.commands, args, at);
    if (named) {
      const words = args.slice(0, at);
      const sure = found.sure && from === 0 && unlisted.length === 0 && options.beforeDashes === undefined;
      const earlier = [...found.earlier, { entry, ...readArguments(entry, words, false), words }];
      const next = entryFor(named.form, named.usual, entry);
      descend({ entry: next, args: args.slice(at + length), earlier, used: found.used + at + length, sure }, 0);
    } else if (from === 0 || typeof args[at] === "object") all.push({ ...found, sure: found.sure && from === 0 });
    const last = unlisted.at(-1);
    if (last !== undefined && at < args.length && !knownPrefix(last).includes("=")) descend(found, at + 1);
  }

  descend({ entry: program, args, earlier: [], used: 0, sure: true }, 0);
  return all;
}

export function subcommandNamed(forms: () => Forms, name: string): Form | undefined {
  return namesOf(forms).get(name)?.form;
}

export function subcommandsOf({ commands }: Form): Form[] {
  return commands ? [...new Set([...namesOf(commands).values()].map(({ form }) => form))] : [];
}

function subcommandAt(forms: () => Forms, args: Word[], at: number): [ReturnType<Names["get"]>, number] {
  const names = namesOf(forms);
  const [first, second] = [args[at], args[at + 1]];
  if (typeof first !== "string" || first.includes(" ")) return [undefined, 0];
  const pair = typeof second === "string" ? names.get(`${first} ${second}`) : undefined;
  return pair ? [pair, 2] : [names.get(first), 1];
}

/** The spellings of a flag in a form, as they are written on a command line. */
export function spellingsIn(entry: Entry, flag: string): string[] | undefined {
  const spellings = flagsOf(tableOf(entry, false)).get(
    entry.oneDash ? (withTwoDashes(flag) as string) : flag,
  )?.spellings;
  return entry.oneDash ? spellings?.flatMap((each) => [each, each.slice(1)]) : spellings;
}
