// How a stricter `Shell(…)` rule matches a command: in any order of flags, and by the catalogue's synonyms too.
import type { CommandPart, Word } from "../core/footprint.js";
import { flagSpellings, usualForms } from "../footprint/catalogue/synonyms.js";
import { programName } from "../footprint/program-name.js";
import { ANY_RUN, matchesWildcard, prefixOf, type Wildcard } from "../footprint/wildcard.js";
import { type CommandPattern, matchesSpelling, type PatternWord } from "./command-pattern.js";
import type { Match } from "./judged-call.js";

/** A pattern taken apart for stricter rules, where the order of flags means nothing. */
interface WidePattern {
  variables: PatternWord[];
  program: Wildcard;
  /** The pattern's program has a wildcard after a folder, so the folder is what it is about. */
  byFolder: boolean;
  flags: PatternWord[];
  /** Words that follow a flag, and may be its value. They can stand anywhere. */
  floating: PatternWord[];
  operands: PatternWord[];
  /** More operands may follow. */
  open: boolean;
}

const widened = new WeakMap<CommandPattern, WidePattern>();

export function widen(pattern: CommandPattern): WidePattern {
  const wide = widened.get(pattern) ?? takeApart(pattern.words);
  widened.set(pattern, wide);
  return wide;
}

function takeApart(words: PatternWord[]): WidePattern {
  const start = words.findIndex(({ raw }, at) => !/^\w+=/.test(raw) || at === words.length - 1);
  const [first, ...rest] = words.slice(start) as [PatternWord, ...PatternWord[]];
  const text = first.wildcard.map((token) => (typeof token === "string" ? token : "\0")).join("");
  const byFolder = text.includes("/") && programName(text).includes("\0");
  const name = byFolder ? `\0${text.replace(/^(\.|~)\//, "").toLowerCase()}` : programName(text);
  const program = [...name].map((character) => (character === "\0" ? ANY_RUN : character));
  const open = words.at(-1)?.wildcard.at(-1) === ANY_RUN;
  const wide: WidePattern = {
    variables: words.slice(0, start),
    program,
    byFolder,
    flags: [],
    floating: [],
    operands: [],
    open,
  };
  for (const [at, word] of rest.entries()) {
    const equals = word.wildcard.indexOf("=");
    if (isFlag(word) && equals > 0) {
      wide.flags.push(slice(word, 0, equals));
      wide.floating.push(slice(word, equals + 1));
    } else if (isFlag(word)) wide.flags.push(word);
    else if (word.raw !== "*")
      (isFlag(rest[at - 1]) && !rest[at - 1]?.raw.includes("=") ? wide.floating : wide.operands).push(word);
    else if (at < rest.length - 1) wide.operands.push(word);
  }
  if (first.raw === "*") wide.operands.unshift(first);
  wide.open ||= wide.floating.length > 0;
  return wide;
}

function isFlag(word: PatternWord | undefined): boolean {
  return word !== undefined && word.wildcard[0] === "-" && word.wildcard.length > 1;
}

function slice({ wildcard: whole }: PatternWord, start: number, end?: number): PatternWord {
  const wildcard = whole.slice(start, end);
  return { raw: "", wildcard, literal: wildcard.includes(ANY_RUN) ? undefined : wildcard.join("") };
}

/** A stricter rule's match: past any variable, folder and option, with flags in any order or bundle. */
export function meetsCommand(pattern: CommandPattern, part: CommandPart, home: string): Match {
  if (matchesSpelling(pattern, part)) return "yes";
  const matches = [pattern, ...synonymsOf(pattern)].flatMap((each) =>
    spellingsOf(part).map((words) => meetsWords(widen(each), words, part, home)),
  );
  return matches.includes("yes") ? "yes" : matches.includes("maybe") ? "maybe" : "no";
}

function meetsWords(wide: WidePattern, words: Word[], part: CommandPart, home: string): Match {
  const [program, ...args] = words;
  if (typeof program !== "string") return wide.program[0] === ANY_RUN || wide.variables.length > 0 ? "maybe" : "no";
  const name = programName(program);
  if (!matchesWildcard(wide.program, wide.byFolder ? program.toLowerCase() : name)) return "no";
  const command = { program: name, args, spellings: wide.flags.length > 0 ? flagSpellings(part.words) : () => [] };
  const meets = (unknownMatches: boolean): boolean => {
    const is = (expected: PatternWord, word: Word): boolean => isWord(expected, word, home, unknownMatches);
    return (
      wide.variables.every((expected) => part.variables?.some((word) => is(expected, word))) &&
      wide.flags.every((flag) => hasFlag(command, flag, unknownMatches)) &&
      wide.floating.every((expected) => args.some((word) => valuesIn(word).some((value) => is(expected, value)))) &&
      hasOperands(wide, args, is, unknownMatches)
    );
  };
  if (meets(false)) return "yes";
  return [...args, ...(part.variables ?? [])].some((word) => typeof word !== "string") && meets(true) ? "maybe" : "no";
}

/** `./build/` and `build` are one word to a stricter rule. */
export function plainOperand(word: string): string {
  return word.length > 1 && word.includes("/") ? word.replace(/^\.\/(?=.)/, "").replace(/(?<=.)\/$/, "") : word;
}

/** `unknownMatches`: an unknown word counts as whatever it could be. */
function isWord(expected: PatternWord, word: Word, home: string, unknownMatches: boolean): boolean {
  const atHome = /^(~|\$HOME)(\/|$)/.exec(expected.raw)?.[1];
  const wildcard = atHome ? [...home, ...expected.wildcard.slice(atHome.length)] : expected.wildcard;
  if (typeof word !== "string") {
    const start = prefixOf(wildcard);
    return (
      word.text === expected.raw || (unknownMatches && (start.startsWith(word.prefix) || word.prefix.startsWith(start)))
    );
  }
  // `DROP` is `drop` to a database, and `Main` is `main` to a Mac's disk.
  const text = word.toLowerCase();
  if (expected.literal !== undefined)
    return plainOperand((atHome ? wildcard.join("") : expected.literal).toLowerCase()) === plainOperand(text);
  const folded = wildcard.flatMap(
    (token): Wildcard => (typeof token === "string" ? [...token.toLowerCase()] : [token]),
  );
  return [text, plainOperand(text), `./${text}`].some((each) => matchesWildcard(folded, each));
}

/** The word, and what may be a value attached to it as a flag. */
function valuesIn(word: Word): Word[] {
  if (typeof word !== "string") return word.prefix.startsWith("-") ? [{ ...word, prefix: "" }] : [word];
  return word.startsWith("-") ? [word.slice(2), word.slice(word.indexOf("=") + 1)] : [word];
}

interface Flagged {
  program: string;
  args: Word[];
  spellings(flag: string): string[];
}

function hasFlag(command: Flagged, { literal, wildcard }: PatternWord, unknownMatches: boolean): boolean {
  const { program, args, spellings } = command;
  const couldBe = (word: Word): boolean => typeof word !== "string" && /^-[^=]*$|^$/.test(word.prefix);
  if (unknownMatches && args.some(couldBe)) return true;
  const words = args.map((word) => (typeof word === "string" ? word : word.prefix));
  if (literal === undefined) {
    const stem = prefixOf(wildcard);
    if (words.some((word) => matchesWildcard(wildcard, word))) return true;
    return (
      stem.length === wildcard.length - 1 &&
      stem.length > 1 &&
      hasFlag(command, slice({ raw: "", literal, wildcard }, 0, -1), unknownMatches)
    );
  }
  const present = (flag: string): boolean =>
    spellings(flag).some((spelling) => words.some((word) => spells(program, word, spelling)));
  return (
    present(literal) ||
    (program !== "find" &&
      /^-[a-z\d]{2,}$/i.test(literal) &&
      [...literal.slice(1)].every((letter) => present(`-${letter}`)))
  );
}

function spells(program: string, word: string, flag: string): boolean {
  const name = word.split("=", 1)[0] as string;
  // Most programs take any start of a long flag for the flag.
  if (flag.startsWith("--")) return name === flag || (name.length > 2 && flag.startsWith(name));
  const bundle = flag.length === 2 && program !== "find" ? /^-[a-z\d]+/i.exec(word)?.[0] : undefined;
  return name === flag || name === `-${flag}` || (bundle?.includes(flag[1] as string) ?? false);
}

/** In order. A word after a flag may be that flag's value, so it may be passed over. */
function hasOperands(
  { operands, open }: WidePattern,
  args: Word[],
  is: (expected: PatternWord, word: Word) => boolean,
  unknownMatches: boolean,
): boolean {
  const passStars = (at: number): number[] => (operands[at]?.raw === "*" ? [at, ...passStars(at + 1)] : [at]);
  let positions = new Set(passStars(0));
  let afterFlag = false;
  for (const word of args) {
    if (open && positions.has(operands.length)) return true;
    const text = typeof word === "string" ? word : word.prefix;
    const flagLike =
      /^[-+]./.test(text) || (unknownMatches && typeof word !== "string" && (text === "" || text === "-"));
    const several = unknownMatches && typeof word !== "string" && word.several === true;
    const next = new Set<number>(flagLike || afterFlag || several ? positions : []);
    for (const at of several ? next : positions) {
      const expected = operands[at];
      if (expected?.raw === "*") next.add(at);
      if (expected && (expected.raw === "*" || is(expected, word)))
        for (const reached of passStars(at + 1)) next.add(reached);
    }
    if (next.size === 0) return false;
    positions = next;
    afterFlag = flagLike && !text.includes("=") && text !== "--";
  }
  return positions.has(operands.length);
}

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
