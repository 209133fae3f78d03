// A host may give its line to zsh, as macOS does by default. The parser reads bash, so these checks find the syntax
// that zsh would read differently, and mark the line as unreadable. Both shells are taken to have default options.
import type { Word } from "../../core/footprint.js";
import { textOf } from "../recording.js";
import type { NumericWord } from "./assignments.js";
import type { Command, HereDoc, Redirection, WordNode, WordPart } from "./parser.js";
import { markUnreadable, type Shell } from "./shell.js";

/** `$x[…]` is a subscript, which can run commands, and `$x:h` has a modifier. */
const SUFFIXED_VARIABLE = /\$(\w+|[@*#?$!-])(\[|:[fgw]*[aAcehlPqQrsStuxFW&])/;
/** `$~x` makes a glob of the value, `$=x` splits it and `$#x` is its length. A name may go on beyond ASCII. */
const FLAGGED_VARIABLE = /\$([=~^+][=~^+#]*[\w@*?$!{-]|#+[\w@*?${=~^+-]|[=~^+#]*\w*[^\0-\x7f])/;
/** `=(cmd)` runs `cmd`, and so can the glob flags in `(#q…)`. */
const RUNNING_PARENTHESIS = /=\(|\(#/;
/** `{cmd}` is a group, `&!cmd` runs `cmd`, and `1=x cmd` has an assignment. */
const NOT_A_PROGRAM = /^([{!]|[\w\u0080-\uffff]+(\[.*\])?\+?=)/s;
/** The shell calls these functions by itself. */
const HOOK = /^(TRAP[A-Z\d]+|chpwd|precmd|preexec|periodic|zsh\w+|command_not_found_handler?)$/;
const SHARED_ESCAPE = /\\([abefnrtv\\'"]|x(?!00)[\da-fA-F]{2}|(?!0{1,3}(?![0-7])|000)[0-7]{1,3}(?<![4-7]\d\d))/g;
const PLAIN_NUMBER = /^[-+]?(\d*\.?\d*|0x[\da-f]+)$/i;

export function differsInZsh(shell: Shell, text: string): void {
  markUnreadable(shell, text, "bash and zsh read it in different ways");
}

/** The text with each escaped character, quoted string and substitution reduced to one `"`. */
function bareText(source: string | readonly WordPart[]): string {
  if (typeof source === "string") return source.replace(/\\(.)/gs, (_, next) => (next === "\n" ? "" : '"'));
  return source
    .map((part) => {
      if (part.type === "Literal" || part.type === "SimpleExpansion") return bareText(part.text);
      if (part.type === "BraceExpansion") return part.parts ? `{${bareText(part.parts)}}` : bareText(part.text);
      if (part.type === "Glob") return part.parts ? `[${bareText(part.parts)}]` : part.text;
      return '"';
    })
    .join("");
}

/** For a word, the inside of double quotes, or the body of a heredoc. */
export function checkVariables(shell: Shell, text: string, parts: readonly WordPart[] | undefined): void {
  if (!text.includes("$")) return;
  const bare = bareText(parts ?? text);
  if (SUFFIXED_VARIABLE.test(bare) || FLAGGED_VARIABLE.test(bare)) differsInZsh(shell, text);
}

/** For a word outside quotes. */
export function checkWord(shell: Shell, { text, parts }: WordNode, isGlobbed: boolean): void {
  if (!/[(}\\]/.test(text)) return;
  const bare = bareText(parts ?? text);
  const differs =
    // Zsh drops a backslash that ends the line.
    bare.endsWith("\\") ||
    RUNNING_PARENTHESIS.test(bare) ||
    // `(…)` is a glob qualifier, and a `}` that closes nothing in its word closes a group of commands.
    (isGlobbed && (bare.includes("(") || braceDepths(bare).some((depth) => depth < 0)));
  if (differs) differsInZsh(shell, text);
}

/** For what follows the operator in `${x:-…}`. Zsh pairs the braces in it, and takes `(…)` for a glob qualifier. */
export function checkOperand(shell: Shell, { text, parts }: WordNode, isQuoted: boolean): void {
  const bare = bareText(parts ?? text);
  // Inside double quotes, a single quote there hides nothing from zsh.
  const misquoted = isQuoted && text.includes("'") && /["}]/.test(text);
  if (misquoted || bare.includes("{") || (!isQuoted && bare.includes("("))) differsInZsh(shell, text);
}

function braceDepths(bare: string): number[] {
  let depth = 0;
  return (bare.match(/[{}]/g) ?? []).map((brace) => (brace === "{" ? ++depth : --depth));
}

/** Zsh keeps empty words, leaves unpaired braces alone, and has its own rules for the step of a sequence. */
export function bracesAgree(template: string, branches: string[]): boolean {
  const bare = bareText(template);
  if (!bare.includes("{")) return true;
  const expands = branches.length !== 1 || branches[0] !== template;
  // In zsh, quotes do not stop `{a.''.c}` from being a sequence.
  if (!expands) return !/\{.*\.(\0.|")*\..*\}/s.test(bare);
  const oddStep = /[a-z]\.\.-?\d+\}|\.\.-?\d+\.\.[-0]/i.test(bare);
  return !oddStep && !branches.includes("") && !branches.some((branch) => /[{}]/.test(bareText(branch)));
}

/** Whether both shells give the same text for a `$'…'` string. */
export function escapesAgree(text: string): boolean {
  return !text.replace(SHARED_ESCAPE, "").includes("\\");
}

export function checkCommand(shell: Shell, { name, suffix, redirects }: Command): void {
  if (name && NOT_A_PROGRAM.test(bareText(name.parts ?? name.text))) differsInZsh(shell, name.text);
  // To zsh, the first word of `2&>file` or `{x} >file` is a descriptor and not an argument.
  for (const [at, word] of suffix.entries()) {
    const next = suffix[at + 1];
    if (word.type !== "Word" || !next || !("operator" in next)) continue;
    const bare = bareText(word.text);
    if (/^\{[\w\u0080-\uffff]+\}$/.test(bare) || (/^\d$/.test(bare) && word.end === next.pos))
      differsInZsh(shell, word.text);
  }
  checkInputs(shell, redirects, 0);
}

export function checkFunctionName(shell: Shell, name: string): void {
  if (HOOK.test(name)) markUnreadable(shell, `${name}()`, "the shell calls this function by itself");
}

/** Zsh joins all of a command's inputs, so a heredoc is the whole input only if it is the only one. */
export function checkInputs(shell: Shell, redirects: readonly Redirection[], pipes: number): void {
  const inputs = redirects.filter(
    ({ operator, descriptor }) =>
      operator[0] === "<" && (!descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 0)),
  );
  const text = inputs.find(({ type }) => type !== "Redirect");
  if (text && inputs.length + pipes > 1) differsInZsh(shell, text.operator);
}

export function checkRedirect(shell: Shell, redirect: Redirection): void {
  const { descriptor, operator } = redirect;
  // A descriptor has one digit. More are an argument.
  const isLong = descriptor?.type === "FileDescriptor" && descriptor.end - descriptor.pos > 1;
  const target = redirect.type === "Redirect" ? bareText(redirect.target?.text ?? "") : "";
  const differs =
    // `>! file` overwrites the file.
    (operator.includes(">") && target.startsWith("!")) ||
    // `<1-9>` is a glob for a number.
    (operator === "<" && /^\d*-\d*$/.test(target)) ||
    // `>&2-` and `>&-x` name files.
    (operator.endsWith("&") && /^(\d+-|-.)/s.test(target));
  if (isLong || differs || (redirect.type === "HereDoc" && endsElsewhere(shell, redirect)))
    differsInZsh(shell, operator + target);
}

/** Only bash drops the `$` of `<<$"E"`, and lets `E)` end a heredoc along with its substitution. */
function endsElsewhere({ source }: Shell, { delimiter, body, closing }: HereDoc): boolean {
  const after = source[(closing ?? body).end] ?? "";
  return /[$`\n]/.test(delimiter?.text ?? "") || /[^\n`]/.test(after);
}

/** Where a builtin wants a number, zsh evaluates the word as arithmetic, and a subscript in it can run commands. */
export function isPlainNumber(word: NumericWord): boolean {
  return typeof word === "string" ? PLAIN_NUMBER.test(word) : word.numeric === true && word.prefix === "";
}

/** The arguments that `printf` would take as numbers. */
export function numericArguments(format: Word, args: Word[]): Word[] {
  // An escape such as `\u0025` can spell a `%`.
  if (typeof format !== "string" || /\\([uU]|0?45|x25)/.test(format)) return args;
  const directives = format.match(/%[-+ #\d.]*.?/gs)?.filter((each) => each !== "%%") ?? [];
  const isText = directives.map((each) => /[sbqc]$/.test(each));
  if (isText.every(Boolean)) return [];
  const inOrder =
    directives.every((each) => /[sbqcdiouxXeEfgG]$/.test(each)) &&
    args.every((word) => typeof word === "string" || !word.several);
  return inOrder ? args.filter((_, at) => !isText[at % isText.length]) : args;
}

/** In zsh, arithmetic gives a new variable the integer type. Whatever is assigned to it later is evaluated. */
export function checkIntegers(shell: Shell): void {
  const { integers, texts } = shell.assigned;
  for (const name of integers) {
    const word = texts.get(name);
    if (word !== undefined) differsInZsh(shell, textOf(word));
  }
}
