import type { Word } from "../../core/footprint.js";
import { expandBraces } from "../braces.js";
import { expandGlob, hasGlob } from "../expand-glob.js";
import type { RevisionWord } from "../programs/reading.js";
import { chargeWork } from "../recording.js";
import { escapeGlob, unescapeGlob } from "../wildcard.js";
import { checkNumeric } from "./arithmetic.js";
import type { NumericWord } from "./assignments.js";
import type { Assignment, HereDoc, WordNode, WordPart } from "./parser.js";
import { markUnreadable, placeOf, type Shell } from "./shell.js";
import {
  checkContinuations,
  IS_HASH,
  MARK,
  QUOTED,
  SOME_NUMBER,
  SOME_TEXT,
  SOME_WORDS,
  templateOf,
  templateOfParts,
} from "./template.js";
import { bracesAgree, checkVariables, differsInZsh } from "./zsh.js";

const NEEDS_EXPANSION = /[\\{}~*?[$=(]/;

/** The words that one written word becomes, through braces, `~`, variables and globs. */
export function expandWords(shell: Shell, node: WordNode): Word[] {
  if (!node.parts && !NEEDS_EXPANSION.test(node.text)) return [node.value];
  if (node.parts && isOnlyQuoted(node.parts)) {
    chargeWork(shell.recording, node.text.length);
    return [node.value];
  }
  const template = templateOf(shell, node, "words");
  const branches = expandBraces(template);
  // Braces are expanded first and as text, so `{$,}x` and `$x{a,b}` make variables that the parser never saw.
  const braced = branches?.length !== 1 || branches[0] !== template;
  if (braced && /(^|[^\\])(\\\\)*[$`]/.test(template))
    markUnreadable(shell, node.text, "its braces build an expansion");
  if (!branches && /\{[a-z]\.\.[a-z]/i.test(template))
    markUnreadable(shell, node.text, "its braces may build an expansion");
  if (!branches || !bracesAgree(template, branches) || (braced && /\$[\w{]/.test(node.text)))
    return [{ text: node.text, prefix: "", several: true }];
  return branches.flatMap((branch) => expandBranch(shell, node.text, branch));
}

/** One quoted string with nothing in it to expand, as most quoted words are. */
function isOnlyQuoted(parts: readonly WordPart[]): boolean {
  const [part] = parts;
  if (parts.length !== 1 || part?.type !== "DoubleQuoted") return parts.length === 1 && part?.type === "SingleQuoted";
  return part.parts.every(({ type }) => type === "Literal") && !/\\\n|\$/.test(part.text);
}

function expandBranch(shell: Shell, text: string, branch: string): Word[] {
  chargeWork(shell.recording, branch.length);
  const template = expandArgumentStart(shell, branch).replaceAll(QUOTED, "");
  const prefix = unescapeGlob(/^(?:[^\\*?[\0]|\\.)*/s.exec(template.slice(0, 1024))?.[0] ?? "");
  if (template.includes(SOME_WORDS)) return [{ text, prefix: "", several: true, ...revisionIn(template) }];
  if (template.includes("[") && hasZshBracket(template)) return [{ text, prefix, several: true }];
  if (!hasGlob(template)) return [finish(text, template)];
  // In zsh, `***/` follows links to any depth.
  const certain = !template.includes(MARK) && !shell.scope.settingsChanged && !template.includes("***/");
  return (certain && expandGlob(shell.recording, placeOf(shell), template)) || [{ text, prefix, several: true }];
}

/** `~` and `~/x` start at the home folder. Whatever else a leading `~` or zsh's `=program` may become is unknown. */
function expandStart(shell: Shell, template: string): string {
  const home = shell.scope.variables.get("HOME");
  if (/^~(\/|$)/.test(template) && typeof home === "string") return escapeGlob(home) + template.slice(1);
  // Zsh looks past empty quotes for the start of the word. No program's name starts with `=`.
  return template.replace(/^(?:\0')*(?:~|=(?!=|(?:\0')*$))/, SOME_TEXT);
}

/** Bash also expands `~` in an argument that looks like an assignment, as in `of=~/x`, and zsh does not. */
function expandArgumentStart(shell: Shell, template: string): string {
  return /^[a-z_]\w*\+?=/i.test(template)
    ? template.replace(/(^\w+\+?=|:)~/g, `$1${SOME_TEXT}`)
    : expandStart(shell, template);
}

function finish(text: string, template: string): NumericWord {
  const unknown = template.indexOf(MARK);
  if (unknown < 0) return unescapeGlob(template);
  const word = { text, prefix: unescapeGlob(template.slice(0, unknown)), ...revisionIn(template) };
  return template.slice(unknown) === SOME_NUMBER && /^(\w+=)?$/.test(word.prefix) ? { ...word, numeric: true } : word;
}

/** Finds `$(git merge-base a b)`, alone, in a range such as `$(…)..HEAD`, or as the value in `NAME=$(…)`. */
function revisionIn(template: string): Pick<RevisionWord, "revision"> {
  if (!template.includes(IS_HASH)) return {};
  const range = /^(?:\w+=(?=\0%))?\0[%@]\0&(\.\.\.?\w[\w/-]*)?$/.exec(template);
  return range ? { revision: range[1] ? "range" : "commit" } : {};
}

/** A word that is neither split nor matched against files, such as that of `case`. */
export function expandText(shell: Shell, node: WordNode): Word {
  return finish(node.text, expandStart(shell, templateOf(shell, node, "text")).replaceAll(QUOTED, ""));
}

/** As one `NAME=value` word. */
export function expandAssignment(shell: Shell, { name, value, index, append, text }: Assignment): Word {
  const start = `${name}${append || index ? "+" : ""}=`;
  if (index) {
    expandText(shell, index);
    checkNumeric(shell, index.text);
  }
  if (value.type === "Word") {
    // To zsh, `a=(x)y` is an array and then a command.
    if (value.text.startsWith("(")) differsInZsh(shell, text);
    const pieces = templateOf(shell, value, "text").split(":");
    return finish(
      text,
      start +
        pieces
          .map((piece) => expandStart(shell, piece))
          .join(":")
          .replaceAll(QUOTED, ""),
    );
  }
  for (const element of value.elements) {
    expandWords(shell, element);
    if (element.text.startsWith("[")) checkNumeric(shell, element.text.slice(1, element.text.lastIndexOf("]")));
  }
  return { text, prefix: start };
}

export function expandHereDoc(shell: Shell, { body, delimiter, operator }: HereDoc): Word {
  const unknown = { text: "a heredoc", prefix: "" };
  const escaped = !delimiter?.quoted && body.text.includes("\\");
  if (escaped) checkContinuations(shell, body.text);
  if (!delimiter?.quoted) checkVariables(shell, body.text, body.parts);
  if (body.parts) templateOfParts(shell, body.parts, "quoted");
  if (body.parts || escaped) return unknown;
  return operator === "<<-" ? body.text.replace(/(^|\n)\t+/g, "$1") : body.text;
}

/** To zsh, `[!]` is any character and `[a/b]` is a class. To bash neither is a class. */
function hasZshBracket(template: string): boolean {
  const closed = template
    .replace(/\\[^/]/gs, "_")
    .split("]")
    .slice(0, -1);
  return closed.some(
    (piece) => /\[[!^]$/.test(piece) || (piece.includes("[") && piece.includes("/", piece.indexOf("["))),
  );
}
