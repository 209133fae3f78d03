// Claude Code matches `Bash(…)` against a command's text, and `Shell(…)` matches its words. This bridges the two.
import type { RuleDocument } from "./policy.js";

/** Those whose line is always the text in `command`. */
const SHELL_TOOLS = ["Bash", "Shell", "exec", "run_shell_command"];
const KEYWORD = /^(if|then|elif|else|fi|for|while|until|do|done|case|esac|function|[!{}#]|\[\[)(\s|$)/;

/** Claude Code spells a last ` *` as `:*` too. */
function withPlainStar(content: string): string {
  return content.endsWith(":*") ? `${content.slice(0, -2).trim()} *` : content;
}

/** The insides of `Shell(…)` rules. Throws if there is none. */
export function wordPatterns(content: string, stricter: boolean): string[] {
  if (KEYWORD.test(content)) throw new Error("it is a piece of a larger command");
  if (content.includes("\n")) throw new Error("it has several lines");
  if (!stricter && content.includes("$")) throw new Error("what it allows depends on a variable or a substitution");
  const prefixed = withPlainStar(content);
  if (!stricter && /^\s*\*/.test(prefixed)) throw new Error("it names no program");
  // Claude Code's `*` runs across spaces, and ours stays inside its word.
  const pattern = /[^\s\\]\*$/.test(prefixed) ? `${prefixed} *` : prefixed;
  return stricter ? [...new Set([pattern, pattern.replace(/\*(?=[^\s*])/g, "* * *")])] : [pattern];
}

/** What it matches may lie inside one quoted word or a heredoc, as `*DROP TABLE*` does, where word patterns do not look. */
export function needsTextRule(content: string): boolean {
  const pattern = withPlainStar(content);
  const afterStar = pattern.includes("*") ? pattern.slice(pattern.indexOf("*")) : "";
  const isPhrase = afterStar.split(/[\s*]+/).filter(Boolean).length > 1;
  return isPhrase || pattern.startsWith("*") || (/["']/.test(pattern) && /\S\*|\*./.test(pattern));
}

/** A stricter rule that matches the line's text, from the start of one of its commands to the end of one. */
export function textRule(content: string): RuleDocument {
  const pattern = withPlainStar(content);
  const body = pattern
    .replace(/^\*+|\s?\*+$/g, "")
    .split(/(\s*[|&;<>]+\s*|\s+|\*+)/)
    .map((piece, at) => {
      if (at % 2 === 0) return escapeRegExp(piece);
      if (piece.startsWith("*")) return ".*";
      return piece.trim() === "" ? "\\s+" : `\\s*${escapeRegExp(piece.trim())}\\s*`;
    })
    .join("");
  const start = /^[*|&;<>]/.test(pattern) ? "" : "(^|[;&|(\\n])\\s*";
  const end = /\w\s\*+$/.test(pattern) ? "\\b" : pattern.endsWith("*") ? "" : "\\s*($|[;&|)\\n])";
  return {
    tool: SHELL_TOOLS,
    when: `args.command.matches(${celText(`(?s)${start}${body}${end}`)})`,
    reason: `It matches Bash(${content}).`,
  };
}

/** The path in a pattern that is only a redirect to a place outside the project, such as `> /dev/*`. */
export function redirectTarget(content: string): string | undefined {
  const path = /^\*?\s*[\d&]?>>?\s*(~?\/[\w.][\w./*-]*)\s?\*?$/.exec(withPlainStar(content))?.[1];
  return path?.replace(/\/\*?$/, "/**");
}

/** Claude Code can also select calls by an argument, as in `Bash(run_in_background:true)`. */
export function argumentRule(content: string): RuleDocument | undefined {
  const [, name, value] =
    /^(run_in_background|dangerouslyDisableSandbox|timeout)\s*:\s*(true|false|\d+)$/.exec(content) ?? [];
  return name ? { tool: "Bash", when: `has(args.${name}) && args.${name} == ${value}` } : undefined;
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Raw where it can be, which spares doubling every backslash. */
function celText(text: string): string {
  return /^[ -&(-~]*$/.test(text) ? `r'${text}'` : JSON.stringify(text.toWellFormed());
}
