import type { Word } from "../../core/footprint.js";
import { knownPrefix, restOf, revisionOf } from "../programs/reading.js";
import { textOf } from "../recording.js";
import {
  affectsLaterCommands,
  holdsCode,
  isHarmlessVariable,
  isScratchVariable,
  isSetByShell,
  isZshTable,
} from "../variables.js";
import { HASH, NUMBER, type Value, withUnknownSettings, withVariable } from "./scope.js";
import { markUnreadable, recordStatement, type Shell } from "./shell.js";

const MAX_INHERITED = 8;

/** An unknown word that is sure to be a whole number. */
export type NumericWord = Word & { numeric?: true };

/** The name and value in `NAME=value`. With `+=` or a subscript the value is unknown. */
export function splitAssignment(word: NumericWord): { name: string; value: Value | undefined } | undefined {
  const [whole, name, sign] = /^([a-z_]\w*)(\+?=)/i.exec(knownPrefix(word)) ?? [];
  if (whole === undefined || name === undefined) return undefined;
  const value = restOf(word, whole.length);
  if (sign !== "=") return { name, value: undefined };
  if (typeof value === "string") return { name, value };
  return { name, value: word.numeric ? NUMBER : revisionOf(value) === "commit" ? HASH : undefined };
}

/** Sets a variable, and records that if programs may notice it. */
export function assign(shell: Shell, name: string, value: Value | undefined, written?: Word): void {
  const word = written ?? (typeof value === "string" ? `${name}=${value}` : { text: `${name}=…`, prefix: `${name}=` });
  if (!isScratchVariable(name) && !isHarmlessVariable(word))
    recordStatement(shell, textOf(word), [word], "it sets a variable that programs may obey");
  setVariable(shell, name, value, word);
}

export function setVariable(shell: Shell, name: string, value: Value | undefined, word: Word): void {
  checkHoldsNoCode(shell, name, word);
  noteText(shell, name, value, word);
  const { inheritedAssignments } = shell.scope;
  const steers = affectsLaterCommands(name) && !isScratchVariable(name) && !isHarmlessVariable(word);
  if (
    steers &&
    inheritedAssignments.length < MAX_INHERITED &&
    !inheritedAssignments.some((each) => knownPrefix(each).startsWith(`${name}=`))
  )
    shell.scope = { ...shell.scope, inheritedAssignments: [...inheritedAssignments, word] };
  shell.scope = /^(IFS|GLOBIGNORE|PWD|CDPATH|cdpath)$/.test(name)
    ? withUnknownSettings(shell.scope)
    : withVariable(shell.scope, name, isSetByShell(name) ? undefined : value);
}

/** Remembers an assignment that zsh would evaluate if the variable has the integer type. */
export function noteText({ assigned }: Shell, name: string, value: Value | undefined, word: Word): void {
  const isWhole = value === NUMBER || (typeof value === "string" && /^(0|-?[1-9]\d{0,15})$/.test(value));
  if (!isWhole) assigned.texts.set(name, word);
}

export function checkHoldsNoCode(shell: Shell, name: string, word: Word): void {
  const text = typeof word === "string" && word[name.length] === "=" ? word.slice(name.length + 1) : undefined;
  // Zsh refuses plain text for one of its tables.
  if (text === undefined ? holdsCode(name) || isZshTable(name) : holdsCode(name) && /\D/.test(text))
    markUnreadable(shell, textOf(word), "the shell runs what this variable holds");
}
