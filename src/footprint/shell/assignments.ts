import type { Word } from "../../core/footprint.js";
import { restOf, startOf } from "../programs/reading.js";
import { textOf } from "../recording.js";
import {
  holdsCode,
  isHarmlessVariable,
  isScratchVariable,
  isShellsOwn,
  isZshTable,
  steersCommands,
} from "../variables.js";
import { estranged, NUMBER, type Value, withVariable } from "./scope.js";
import { cannotRead, recordStatement, type Shell } from "./shell.js";

const MOST_STEERING = 8;

/** An unknown word that is sure to be a whole number. */
export type NumericWord = Word & { numeric?: true };

/** The name and value in `NAME=value`. With `+=` or a subscript the value is unknown. */
export function splitAssignment(word: NumericWord): { name: string; value: Value | undefined } | undefined {
  const [whole, name, sign] = /^([a-z_]\w*)(\+?=)/i.exec(startOf(word)) ?? [];
  if (whole === undefined || name === undefined) return undefined;
  const value = restOf(word, whole.length);
  if (sign !== "=") return { name, value: undefined };
  return { name, value: typeof value === "string" ? value : word.numeric ? NUMBER : undefined };
}

/** Sets a variable, and records that if programs may notice it. */
export function assign(shell: Shell, name: string, value: Value | undefined, written?: Word): void {
  const word = written ?? (typeof value === "string" ? `${name}=${value}` : { text: `${name}=…`, prefix: `${name}=` });
  if (!isScratchVariable(name) && !isHarmlessVariable(word))
    recordStatement(shell, textOf(word), [word], "it sets a variable that programs may obey");
  setVariable(shell, name, value, word);
}

export function setVariable(shell: Shell, name: string, value: Value | undefined, word: Word): void {
  checkInert(shell, name, word);
  noteText(shell, name, value, word);
  const { steering } = shell.scope;
  const steers = steersCommands(name) && !isScratchVariable(name) && !isHarmlessVariable(word);
  if (steers && steering.length < MOST_STEERING && !steering.some((each) => startOf(each).startsWith(`${name}=`)))
    shell.scope = { ...shell.scope, steering: [...steering, word] };
  shell.scope = /^(IFS|GLOBIGNORE|PWD|CDPATH|cdpath)$/.test(name)
    ? estranged(shell.scope)
    : withVariable(shell.scope, name, isShellsOwn(name) ? undefined : value);
}

/** Remembers an assignment that zsh would evaluate if the variable has the integer type. */
export function noteText({ assigned }: Shell, name: string, value: Value | undefined, word: Word): void {
  if (value !== NUMBER && !/^(0|-?[1-9]\d{0,15})$/.test(value ?? "")) assigned.texts.set(name, word);
}

export function checkInert(shell: Shell, name: string, word: Word): void {
  const text = typeof word === "string" && word[name.length] === "=" ? word.slice(name.length + 1) : undefined;
  // Zsh refuses plain text for one of its tables.
  if (text === undefined ? holdsCode(name) || isZshTable(name) : holdsCode(name) && /\D/.test(text))
    cannotRead(shell, textOf(word), "the shell runs what this variable holds");
}
