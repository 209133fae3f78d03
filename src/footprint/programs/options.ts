import type { Word } from "../../core/footprint.js";
import {
  type Access,
  type Effect,
  explicit,
  isSeveral,
  knownPrefix,
  mayBeFlag,
  mayUse,
  reads,
  restOf,
  SOME_WORDS,
  writes,
} from "./reading.js";

/**
 * A program's flags, separated by spaces. `-abc` is three flags and `-#` a number. `-n=` takes a value, and
 * `--color?` may have one attached. `-f=read` says what the value is: `read`, `write`, `fetch`, `enter`,
 * `program`, `script`, or `output` for a likely write. A last `+read`, `+write` or `+fetch` says that it also uses paths or hosts that the line
 * does not name, such as those listed in a file. `-f|--force` are two spellings of one flag, and `=text` is a value
 * that is never a path.
 */
export interface FlagTable {
  /** These leave the program doing no more than its effects say. Any other flag makes it unknown. */
  permitted: string;
  /** Flags that are left out on purpose, with the harm that they can do. */
  risky?: Record<string, string>;
  /** Flags that make it run another program, or take settings or code that the line does not show. */
  runs?: string | undefined;
  /** The first operand ends the flags, as it does for a wrapper. */
  inOrder?: boolean;
  /** A flag that is not listed raises no caution, and stays among the operands for the caller to judge. */
  keepsUnlisted?: boolean;
}

export interface Options {
  /** Each with its value, or with "" if it has none. */
  flags: [name: string, value: Word][];
  operands: Word[];
  /** Those of the flags' values. */
  effects: Effect[];
  caution: string | undefined;
  /** It has a flag that the table does not list. */
  unlisted?: boolean;
  /** A word that is only known when it runs could be any flag. */
  unknownWord?: boolean;
  /** How many operands came before `--`, if it is there. */
  beforeDashes?: number;
}

export interface Flag {
  name: string;
  /** Every spelling of it, this one included. */
  spellings: string[];
  takes: "nothing" | "value" | "attached";
  role: string;
  unnamed: Access[];
  harm: string | undefined;
  /** It runs a program or writes unnamed files, so no `*` of an allow rule covers it. */
  explicit: boolean;
}

export const UNLISTED_FLAG = "it has a flag that is not known to be harmless";
const RUNS_CODE = "it has a flag that runs another program, or takes settings or code from elsewhere";
export const UNKNOWN_WORD = "a word that is only known when it runs could be any flag";

const compiled = new WeakMap<FlagTable, Map<string, Flag>>();

/** A table's flags, by each of their spellings. */
export function flagsOf(table: FlagTable): ReadonlyMap<string, Flag> {
  return compiled.get(table) ?? compile(table);
}

function compile(table: FlagTable): Map<string, Flag> {
  const flags = new Map<string, Flag>();
  const groups: [specs: string, harm?: string, runs?: boolean][] = [
    [table.permitted],
    ...Object.entries(table.risky ?? {}),
  ];
  if (table.runs) groups.push([table.runs, RUNS_CODE, true]);
  for (const [specs, harm, runs = false] of groups)
    for (const spec of specs.trim().split(/\s+/)) {
      const [form = "", ...unnamed] = spec.split(/\+(?=read|write|fetch)/);
      const [, names = "", mark, role = ""] = /^([^=?]*)([=?])?(.*)$/.exec(form) ?? [];
      const takes = mark === "=" ? "value" : mark ? "attached" : "nothing";
      const isBundle = !names.startsWith("--") && !names.includes("|");
      const explicit = runs || unnamed.includes("write");
      for (const spellings of isBundle ? [...names.slice(1)].map((letter) => [`-${letter}`]) : [names.split("|")])
        for (const name of spellings)
          flags.set(name, { name, spellings, takes, role, harm, explicit, unnamed: unnamed as Access[] });
    }
  compiled.set(table, flags);
  return flags;
}

/** Reads arguments as getopt does. */
export function parseOptions(table: FlagTable, args: Word[]): Options {
  const options = parseOnce(table, args);
  // An unlisted flag may take the next word as its value, and then what was read as a value or an operand is a flag.
  if (options.unlisted && !table.inOrder) options.effects = options.effects.concat(effectsOfEach(table, args));
  return options;
}

/** What each word that looks like a flag would do if it were one. */
export function effectsOfEach(table: FlagTable, args: Word[]): Effect[] {
  return args.flatMap((word, at) => {
    if (!mayBeFlag(word)) return [];
    const next = args[at + 1];
    return parseOnce(table, next === undefined || mayBeFlag(next) ? [word] : [word, next]).effects;
  });
}

function parseOnce(table: FlagTable, args: Word[]): Options {
  const flags = flagsOf(table);
  const options: Options = { flags: [], operands: [], effects: [], caution: undefined };
  let at = 0;

  function takeUnlisted(): void {
    options.caution ??= UNLISTED_FLAG;
    options.unlisted = true;
  }

  function takeUnknown(word: Word): void {
    options.caution ??= UNKNOWN_WORD;
    options.unknownWord = true;
    if (canRunOrWrite(table)) options.effects.push(explicit(word));
  }

  function take(flag: Flag, attached: Word | undefined): void {
    const word = args[at] as Word;
    if (flag.explicit) options.effects.push(explicit(word));
    const separate = attached === undefined && flag.takes === "value";
    const value = attached ?? (separate ? (args[++at] ?? "") : "");
    options.flags.push([flag.name, value]);
    options.caution = flag.harm ?? options.caution;
    for (const access of flag.unnamed) options.effects.push(mayUse(access));
    if (flag.role && value !== "") options.effects.push(...effectsOf(flag.role, value));
    // A BSD program takes no flags after an operand, so there this value would be a file.
    else if (separate && options.operands.length > 0 && typeof value === "string")
      options.effects.push({ kind: "perhaps-read", word: value });
    if (!isSeveral(value)) return;
    takeUnknown(separate ? value : word);
    options.operands.push(SOME_WORDS);
  }

  function takeLong(word: Word, text: string): void {
    const equals = text.indexOf("=");
    const name = equals < 0 ? text : text.slice(0, equals);
    if (equals < 0 && typeof word !== "string") takeUnknown(word);
    else if (!flags.has(name) && !table.keepsUnlisted) takeUnlisted();
    // An abbreviation is never permitted, but what it most likely stands for still counts.
    const flag = flags.get(name) ?? [...flags.values()].find((each) => name !== "--" && each.name.startsWith(name));
    const kept = table.keepsUnlisted && !flags.has(name);
    if (kept) options.operands.push(word);
    if (flag) take(flag, equals >= 0 ? restOf(word, equals + 1) : kept ? "" : undefined);
  }

  function takeShort(word: Word, text: string): void {
    const count = options.operands.length;
    for (let index = 1; index < text.length; index++) {
      const letter = text[index] as string;
      const flag = flags.get(`-${letter}`) ?? (/\d/.test(letter) ? flags.get("-#") : undefined);
      if (!flag && table.keepsUnlisted) options.operands[count] = word;
      else if (!flag) takeUnlisted();
      else if (flag.takes === "nothing") take(flag, undefined);
      else {
        const last = index === text.length - 1;
        // If the unknown rest is empty, the next word becomes the value.
        if (last && typeof word !== "string") takeUnknown(word);
        take(flag, last && typeof word === "string" ? undefined : restOf(word, index + 1));
        return;
      }
    }
    if (typeof word !== "string") takeUnknown(word);
  }

  for (; at < args.length; at++) {
    const word = args[at] as Word;
    const text = knownPrefix(word);
    if (word === "--") {
      options.beforeDashes = options.operands.length;
      at++;
      break;
    }
    if (text.startsWith("--")) takeLong(word, text);
    else if (text.startsWith("-") && word !== "-") takeShort(word, text);
    else {
      if (mayBeFlag(word)) takeUnknown(word);
      if (table.inOrder) break;
      options.operands.push(word);
    }
  }
  if (at < args.length) options.operands = options.operands.concat(args.slice(at));
  return options;
}

function canRunOrWrite({ permitted, risky = {}, runs }: FlagTable): boolean {
  return runs !== undefined || [permitted, ...Object.keys(risky)].some((specs) => /[=+]write/.test(specs));
}

function effectsOf(role: string, word: Word): Effect[] {
  if (role === "read" || role === "write") return word === "-" ? [] : [role === "read" ? reads(word) : writes(word)];
  if (role === "text") return [];
  if (role === "output") return word === "-" ? [] : [{ kind: "guessed-write", word }];
  if (role === "enter") return [{ kind: "path", word, access: "enter" }];
  if (role === "program") return [{ kind: "run", words: [word, SOME_WORDS] }];
  return [{ kind: role === "fetch" ? "fetch" : "script", word }];
}

export function has({ flags }: Options, ...names: string[]): boolean {
  return flags.some(([name]) => names.includes(name));
}

export function valuesOf({ flags }: Options, ...names: string[]): Word[] {
  return flags.filter(([name]) => names.includes(name)).map(([, value]) => value);
}

/** Without `-`, which is the standard input. */
export function filesOf(operands: Word[]): Word[] {
  return operands.filter((word) => word !== "-");
}

/** The operands after the first, which is not a file. A word that may be several could be both. */
export function afterFirst(operands: Word[]): Word[] {
  return isSeveral(operands[0]) ? operands : operands.slice(1);
}
