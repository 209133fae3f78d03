import { PIPE } from "../paths.js";
import { chargeWork } from "../recording.js";
import { isSetByShell, seemsSecret } from "../variables.js";
import { escapeGlob } from "../wildcard.js";
import { checkNumeric, evaluateArithmetic, walkSubstitutions } from "./arithmetic.js";
import { assign } from "./assignments.js";
import type { ParameterExpansionPart, ParsedScript, WordNode, WordPart } from "./parser.js";
import { HASH, joinScopes, NUMBER, type Value } from "./scope.js";
import { inSubshell, markUnreadable, nested, type Shell, unordered } from "./shell.js";
import { checkOperand, checkRedirect, checkVariables, checkWord, escapesAgree } from "./zsh.js";

// A template is a word with its substitutions done. A literal special character has a backslash, and these
// marks stand for what is not text. No line holds a NUL, so none can be forged.
export const MARK = "\0";
export const QUOTED = "\0'";
export const SOME_TEXT = "\0%";
export const SOME_NUMBER = "\0#";
export const SOME_WORDS = "\0@";
/** After `SOME_TEXT` or `SOME_WORDS`: that is a commit's hash, or nothing. */
export const IS_HASH = "\0&";

/** Each prints one hash, or fails and prints none. */
const PRINTS_HASH = /^\$\(git (merge-base( \w[\w./~-]*){2}|rev-parse( --short)? HEAD)( 2>\/dev\/null)?\)$/;

/** `words`: what is substituted is then split and matched against files. `quoted`: in double quotes or a heredoc. */
type Context = "words" | "text" | "quoted";

export function templateOf(shell: Shell, node: WordNode, context: Context): string {
  checkVariables(shell, node.text, node.parts);
  if (!node.parts) checkContinuations(shell, node.text);
  if (context !== "quoted") checkWord(shell, node, context === "words");
  return node.parts ? templateOfParts(shell, node.parts, context) : unquoted(node.text);
}

/** Follows the commands inside the parts, too. */
export function templateOfParts(shell: Shell, parts: readonly WordPart[], context: Context): string {
  return parts.map((part) => templateOfPart(shell, part, context)).join("");
}

function unquoted(text: string): string {
  return text.includes("\\")
    ? text.replace(/\\(.|$)/gs, (pair, next) => (next === "\n" ? "" : next ? pair : "\\\\"))
    : text;
}

function literal(text: string): string {
  return escapeGlob(text).replace(/[$`=]/g, "\\$&");
}

function templateOfPart(shell: Shell, part: WordPart, context: Context): string {
  switch (part.type) {
    case "Literal":
      checkContinuations(shell, part.text);
      return unquoted(part.text);
    case "SingleQuoted":
      return QUOTED + literal(part.value);
    case "AnsiCQuoted":
      if (!escapesAgree(part.text)) return SOME_TEXT;
      // Beyond ASCII an escape makes bytes, or a character of the locale's choosing.
      return QUOTED + (/[^\0-\x7f]/.test(part.value) && part.text.includes("\\") ? SOME_TEXT : literal(part.value));
    case "DoubleQuoted":
    case "LocaleString":
      checkContinuations(shell, part.text);
      checkVariables(shell, part.text, part.parts);
      return (
        // Zsh keeps the `$` of `$"…"`.
        (part.type === "LocaleString" ? SOME_TEXT : QUOTED) +
        part.parts
          .map((each) => (each.type === "Literal" ? literal(each.value) : templateOfPart(shell, each, "quoted")))
          .join("")
      );
    case "Glob":
      return part.parts ? `[${templateOfParts(shell, part.parts, context)}]` : part.text;
    case "BraceExpansion":
      return part.parts ? `{${templateOfParts(shell, part.parts, context)}}` : unquoted(part.text);
    case "ExtendedGlob":
      // Without `extglob`, `!(cmd)` runs `cmd`, and in zsh `*(e:cmd:)` does.
      if (context !== "quoted") markUnreadable(shell, part.text, "shells read an extended glob in different ways");
      templateOfParts(shell, part.parts ?? [], context);
      return SOME_WORDS;
    case "SimpleExpansion":
      return variable(shell, part.text.replaceAll("\\\n", "").slice(1), context);
    case "ParameterExpansion":
      return parameter(shell, part, context);
    case "ArithmeticExpansion":
      nested(shell, () => evaluateArithmetic(shell, part.expression, part.text));
      return SOME_NUMBER;
    case "CommandExpansion":
      return substituted(output(shell, part.script, part.text), context);
    case "ProcessSubstitution":
      unordered(shell, () => output(shell, part.script, part.text));
      return PIPE;
  }
}

/** Bash joins continued lines before it looks for expansions. In quotes and heredocs the parser does not. */
export function checkContinuations(shell: Shell, text: string): void {
  if (/\$(\w+(\\\n)+\w|\\\n)/.test(text)) markUnreadable(shell, text, "a line continuation splits an expansion");
}

function substituted(value: Value | undefined, context: Context): string {
  if (value === NUMBER) return SOME_NUMBER;
  if (value === HASH) return substituted(undefined, context) + IS_HASH;
  if (value === undefined) return context === "words" ? SOME_WORDS : SOME_TEXT;
  return context === "words" && (value === "" || /[\s*?[\\(]/.test(value)) ? SOME_WORDS : QUOTED + literal(value);
}

function variable(shell: Shell, name: string, context: Context): string {
  const { variables, folders, settingsChanged } = shell.scope;
  if (name === "@") return SOME_WORDS;
  if (/^([?#$]|RANDOM)$/.test(name) && !settingsChanged) return SOME_NUMBER;
  if (name === "PWD" && folders?.length === 1 && !settingsChanged) return substituted(folders[0], context);
  const value = isSetByShell(name) ? undefined : variables.get(name);
  if (value === undefined && seemsSecret(name))
    shell.recording.lineCaution ??= "the line uses a variable that may hold a secret";
  chargeWork(shell.recording, typeof value === "string" ? value.length : 0);
  return substituted(value, context);
}

function parameter(shell: Shell, part: ParameterExpansionPart, context: Context): string {
  const { parameter: name, prefix, index, operation, text } = part;
  const value = variable(shell, name, context);
  const isName = /^(\w+|[@*?#$!-])$/.test(name);
  if (!prefix && !index && !operation && isName) return value;
  const evaluates = prefix === "!" || operation?.type === "Unknown" || operation?.type === "Transform" || !isName;
  if (evaluates) {
    markUnreadable(shell, text, "this kind of expansion can run commands");
    walkSubstitutions(shell, part);
    return SOME_WORDS;
  }
  const skipped = shell.scope;
  const numbers = [index, ...(operation?.type === "Slice" ? [operation.offset, operation.length] : [])];
  const others = operation?.type === "Replace" ? [operation.pattern, operation.replacement] : [];
  for (const word of [...numbers, ...others, operation && "operand" in operation ? operation.operand : undefined]) {
    if (!word) continue;
    // Inside double quotes or a heredoc, single quotes here protect nothing.
    if (
      word.parts?.some(
        (each) => /Quoted$/.test(each.type) && each.type !== "DoubleQuoted" && /[`$]/.test(each.text.slice(1)),
      )
    )
      markUnreadable(shell, text, "quotes inside this expansion may not hold");
    if (!numbers.includes(word)) checkOperand(shell, word, context === "quoted");
    nested(shell, () => templateOf(shell, word, context === "quoted" ? context : "text"));
    if (numbers.includes(word)) checkNumeric(shell, word.text);
  }
  if (operation?.type === "Default" && operation.operator.endsWith("=")) assign(shell, name, undefined);
  shell.scope = joinScopes(skipped, shell.scope);
  if (prefix === "#") return SOME_NUMBER;
  return text.includes("@") ? SOME_WORDS : substituted(undefined, context);
}

/** Follows a substitution, and returns what it prints if that is known. */
function output(shell: Shell, script: ParsedScript | undefined, text: string): Value | undefined {
  // `${ cmd; }` runs in the shell itself.
  if (!script || text.startsWith("${")) markUnreadable(shell, text, "this substitution cannot be followed");
  if (!script) return undefined;
  const data = hereDocData(shell, script);
  if (data !== undefined) return data;
  nested(shell, () => inSubshell(shell, () => shell.walk(script)));
  const { folders, inheritedAssignments, settingsChanged } = shell.scope;
  if (inheritedAssignments.length > 0 || settingsChanged) return undefined;
  if (PRINTS_HASH.test(text) && !shell.functions.has("git")) return HASH;
  return text === "$(pwd)" && folders?.length === 1 && !shell.functions.has("pwd") ? folders[0] : undefined;
}

/** `$(cat <<'EOF' … EOF)` is a way to write a string, not a command. */
function hereDocData(shell: Shell, { commands, errors, source }: ParsedScript): string | undefined {
  const [statement] = commands;
  if (commands.length !== 1 || errors?.length || statement?.background || statement?.command.type !== "Command")
    return undefined;
  const { name, prefix, suffix } = statement.command;
  const [input] = suffix;
  if (name?.text !== "cat" || prefix.length > 0 || suffix.length !== 1 || input?.type !== "HereDoc") return undefined;
  if (
    shell.functions.has("cat") ||
    shell.scope.inheritedAssignments.length > 0 ||
    input.descriptor ||
    !input.closing ||
    source !== undefined
  )
    return undefined;
  checkRedirect(shell, input);
  if (!input.delimiter?.quoted && /[\\$`]/.test(input.body.text)) return undefined;
  const text = input.operator === "<<-" ? input.body.text.replace(/(^|\n)\t+/g, "$1") : input.body.text;
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}
