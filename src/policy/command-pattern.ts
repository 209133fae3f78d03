import type { CommandPart, Word } from "../core/footprint.js";
import { isHarmlessVariable } from "../footprint/variables.js";
import { ANY_RUN, literalOf, matchesWildcard, parseStars, type Wildcard } from "../footprint/wildcard.js";
import { Mistake } from "./mistake.js";
import { isInWorkspace, type Workspace } from "./workspace.js";

/** The inside of `Shell(…)`. */
export interface CommandPattern {
  words: PatternWord[];
}

export interface PatternWord {
  /** As written. */
  raw: string;
  wildcard: Wildcard;
  /** Present if it has no `*`. */
  literal: string | undefined;
}

const PIECE = /\s+|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|./gsu;

/** Split as a shell would split it. An unquoted `*` is the only wildcard. */
export function parseCommandPattern(text: string): CommandPattern {
  const words = /^[\w*.,:/=@~+ -]*$/.test(text) ? splitPlain(text) : splitQuoted(text);
  if (words.length === 1 && text.endsWith(":*"))
    throw new Mistake(`Shell(${text}) would match nothing. Did you mean Shell(${text.slice(0, -2)} *)?`);
  return { words };
}

/** Nearly every rule is like this, and the hook reads them all before each call. */
function splitPlain(text: string): PatternWord[] {
  return text
    .split(" ")
    .filter(Boolean)
    .map((raw) =>
      raw.includes("*")
        ? { raw, wildcard: parseStars(raw), literal: undefined }
        : { raw, wildcard: raw.split(""), literal: raw },
    );
}

function splitQuoted(text: string): PatternWord[] {
  const words: PatternWord[] = [];
  let word: PatternWord | undefined;
  for (const [piece] of text.matchAll(PIECE)) {
    if (piece === "'" || piece === '"') throw new Mistake(`Shell(${text}) has a quote that is not closed`);
    if (/^[;|&<>`()]$/.test(piece))
      throw new Mistake(
        `Shell(${text}) has "${piece}", but each command and redirect is judged alone. Write a rule for each, or quote it`,
      );
    if (piece.trim() === "") word = undefined;
    else {
      if (!word) {
        word = { raw: "", wildcard: [], literal: undefined };
        words.push(word);
      }
      word.raw += piece;
      word.wildcard = word.wildcard.concat(piece === "*" ? ANY_RUN : [...unquote(piece)]);
    }
  }
  return words.map((each) => ({ ...each, literal: literalOf(each.wildcard) }));
}

function unquote(piece: string): string {
  if (piece[0] === "'") return piece.slice(1, -1);
  if (piece[0] === '"') return piece.slice(1, -1).replace(/\\([\\"$`])/g, "$1");
  return piece[0] === "\\" && piece.length > 1 ? piece.slice(1) : piece;
}

/** An allow rule's match: word for word, past only what is harmless. */
export function allowsCommand(pattern: CommandPattern, part: CommandPart, workspace: Workspace): boolean {
  const { variables = [], plain } = part;
  const risky = variables.filter((word) => !isHarmlessVariable(word));
  const prefixes = risky.length === variables.length ? [variables] : [variables, risky];
  const spellings = plain?.folders.every((folder) => isInWorkspace(workspace, folder))
    ? [part.words, plain.words]
    : [part.words];
  return (
    spellings.some((words) =>
      prefixes.some((prefix) => matchesWords(pattern.words, prefix.length > 0 ? [...prefix, ...words] : words)),
    ) ||
    (risky.length === 0 && matchesSpelling(pattern, part))
  );
}

/** A pattern without a `*` has said all that the command may be. */
export function isExact({ words }: CommandPattern): boolean {
  return words.every(({ literal }) => literal !== undefined);
}

/** The command is written just as the rule is, as with `Shell(rm *.log)` or `Shell(ls ~/x *)`. */
export function matchesSpelling({ words }: CommandPattern, { spelt }: CommandPart): boolean {
  if (!spelt) return false;
  const open = words.at(-1)?.raw === "*";
  const fixed = open ? words.slice(0, -1) : words;
  return (open || spelt.length === fixed.length) && fixed.every(({ raw }, at) => raw === spelt[at]);
}

/** The rule spells out a command that its own command runs, as `Shell(sudo apt *)` does. A `*` never does. */
export function namesInner({ words }: CommandPattern, inner: CommandPart): boolean {
  const exact = words.every(({ literal, raw }) => literal !== undefined && !/^[^']*\$/.test(raw));
  return (
    exact || words.some(({ literal }, at) => at > 0 && literal === inner.words[0] && spellsFrom(words.slice(at), inner))
  );
}

function spellsFrom(words: PatternWord[], inner: CommandPart): boolean {
  const end = words.findIndex(({ literal }) => literal === undefined || literal === "{}" || literal === ";");
  return words.slice(0, end < 0 ? undefined : end).every(({ literal }, at) => literal === inner.words[at]);
}

function matchesWords(pattern: PatternWord[], words: Word[]): boolean {
  // Every count of the pattern's words that the command's words so far could have used up.
  let positions = [0];
  for (const word of words) {
    const next = new Set<number>();
    for (const at of positions) {
      const step = pattern[at];
      if (step?.raw === "*" && at === pattern.length - 1) return true;
      if (pattern[at - 1]?.raw === "*") next.add(at);
      if (step && matchesWord(step, word, at === 0)) next.add(at + 1);
    }
    if (next.size === 0) return false;
    positions = [...next];
  }
  return positions.some((at) => at === pattern.length || (at === pattern.length - 1 && pattern[at]?.raw === "*"));
}

function matchesWord({ raw, literal, wildcard }: PatternWord, word: Word, isFirst: boolean): boolean {
  if (typeof word !== "string") return raw === "*" && !word.several;
  if (literal !== undefined) return literal === word;
  if (raw === "*") return true;
  // `docs/*` does not mean `docs/../x`, and `py*` does not mean `pyx/tool` or `pyx=1 tool`.
  const climbs = word.split("/").includes("..") && !raw.includes("..");
  const disguised = isFirst && ["/", "="].some((mark) => word.includes(mark) && !raw.includes(mark));
  return !climbs && !disguised && matchesWildcard(wildcard, word);
}
