import { type Effect, reads, writes } from "./reading.js";

interface Cursor {
  text: string;
  at: number;
}

const RUNS: Effect = { kind: "unreadable", cause: "its sed script runs a command" };
const BETWEEN_COMMANDS = /[\s;]*/y;
const BLANKS = /[ \t]*/y;
const LINE_NUMBER = /\d+(~\d+)?|\$|[+~]\d+/y;
const REST_OF_LINE = /[^\n]*/y;
const END_OF_COMMAND = /[ \t]*($|(?=[;\n}#]))/y;

/** What a script does besides editing text: `r` reads, `w` writes and `e` runs. It follows GNU sed's grammar. */
export function readSedScript(text: string): { effects: Effect[]; understood: boolean } {
  const cursor = { text, at: 0 };
  const effects: Effect[] = [];
  for (skip(cursor, BETWEEN_COMMANDS); cursor.at < text.length; skip(cursor, BETWEEN_COMMANDS))
    if (!skipAddresses(cursor) || !readCommand(cursor, effects)) return { effects, understood: false };
  return { effects, understood: true };
}

function skip(cursor: Cursor, pattern: RegExp): string | undefined {
  pattern.lastIndex = cursor.at;
  const match = pattern.exec(cursor.text)?.[0];
  cursor.at += match?.length ?? 0;
  return match;
}

function skipAddresses(cursor: Cursor): boolean {
  if (!skipAddress(cursor) || (skip(cursor, /[ \t]*,[ \t]*/y) && !skipAddress(cursor))) return false;
  skip(cursor, /[ \t!]*/y);
  return true;
}

function skipAddress(cursor: Cursor): boolean {
  const first = cursor.text[cursor.at];
  if (first !== "/" && first !== "\\") {
    skip(cursor, LINE_NUMBER);
    return true;
  }
  cursor.at += first === "/" ? 1 : 2;
  const closed = skipDelimited(cursor, cursor.text[cursor.at - 1], true);
  skip(cursor, /[IM]*/y);
  return closed;
}

function readCommand(cursor: Cursor, effects: Effect[]): boolean {
  const command = cursor.text[cursor.at++] ?? "";
  if (command === "") return false;
  if (command === "{") return true;
  if ("aic".includes(command)) return skipText(cursor);
  if (command === "#") skip(cursor, REST_OF_LINE);
  else if ("rRwW".includes(command)) effects.push(("rR".includes(command) ? reads : writes)(fileName(cursor)));
  else if (command === "e") effects.push(RUNS, { kind: "script", word: fileName(cursor), guessed: true });
  else if (command === "s" || command === "y") return readSubstitution(cursor, command, effects);
  else if (":btT".includes(command)) skip(cursor, /[ \t]*[\w.-]*/y);
  else if ("lqQ".includes(command)) skip(cursor, /[ \t]*\d*/y);
  else if (!"}=dDFgGhHnNpPxz".includes(command)) return false;
  return skip(cursor, END_OF_COMMAND) !== undefined;
}

function readSubstitution(cursor: Cursor, command: string, effects: Effect[]): boolean {
  const delimiter = cursor.text[cursor.at++];
  if (!skipDelimited(cursor, delimiter, command === "s") || !skipDelimited(cursor, delimiter, false)) return false;
  if (command === "s" && skip(cursor, /[\dgpiImMe \t]*/y)?.includes("e")) effects.push(RUNS);
  if (command === "s" && skip(cursor, /w/y)) effects.push(writes(fileName(cursor)));
  return skip(cursor, END_OF_COMMAND) !== undefined;
}

function fileName(cursor: Cursor): string {
  skip(cursor, BLANKS);
  return skip(cursor, REST_OF_LINE) ?? "";
}

/** The text of `a`, `i` or `c` runs to the first line end that has no backslash before it. */
function skipText(cursor: Cursor): boolean {
  const { text } = cursor;
  // Whether a first line of nothing but backslashes goes on depends on how the script was split into `-e`s.
  if (skip(cursor, /[ \t]*\\{2,}\n/y)) return false;
  while (cursor.at < text.length && text[cursor.at] !== "\n") cursor.at += text[cursor.at] === "\\" ? 2 : 1;
  return true;
}

function skipDelimited(cursor: Cursor, delimiter: string | undefined, isRegex: boolean): boolean {
  if (delimiter === undefined || !/[ -Z^-~]/.test(delimiter)) return false;
  const { text } = cursor;
  while (cursor.at < text.length) {
    const character = text[cursor.at++];
    if (character === delimiter) return true;
    if (character === "\n") return false;
    if (character === "\\") cursor.at++;
    else if (character === "[" && isRegex && !skipBracket(cursor)) return false;
  }
  return false;
}

/** In brackets the delimiter and the backslash are ordinary characters. */
function skipBracket(cursor: Cursor): boolean {
  skip(cursor, /\^?\]?/y);
  while (cursor.at < cursor.text.length && cursor.text[cursor.at] !== "\n") {
    if (skip(cursor, /\[:[a-z]+:\]/y)) continue;
    if (skip(cursor, /\[[:.=]/y)) return false;
    if (cursor.text[cursor.at++] === "]") return true;
  }
  return false;
}
