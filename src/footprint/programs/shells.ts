import type { Word } from "../../core/footprint.js";
import { PIPE } from "../paths.js";
import { launched } from "./launchers.js";
import { UNKNOWN_WORD, UNLISTED_FLAG } from "./options.js";
import { type Effect, known, knownPrefix, type Program, reads, unknown } from "./reading.js";
import { shellInput } from "./wrappers.js";

const HARMLESS_FLAG = /^(-[celuvx]+|--(login|noprofile|norc))$/;
export const HARMLESS_SETTINGS = new Set<Word>(["errexit", "nounset", "pipefail", "xtrace", "verbose"]);
/** Bash's own syntax, in which a plainer `sh` finds other commands and redirects. */
const BASH_ONLY = /\$['"[]|&>|\[\[|\(\(|\}[<>]|\{[^\s{}]*(,|\.\.)/;

/** A path from which a shell would get text that was never on the disk. */
export function isStreamed(word: Word): boolean {
  return typeof word !== "string" || word === PIPE || word === "-" || /(^|\/)(dev|proc)\//.test(word);
}

/** `differs` is told the script, and whether a flag may have changed how the shell reads it. */
function bourneShell(differs: (script: string, oddFlag: boolean) => boolean, harmlessFlag = HARMLESS_FLAG): Program {
  return (args, input) => {
    let caution: string | undefined;
    let letters = "";
    let at = 0;
    for (let word = args[0]; typeof word === "string" && /^[-+]./.test(word); word = args[at]) {
      at++;
      if (word === "--") break;
      if (word === "--version" || word === "--help") return known([], args.length > 1 ? UNLISTED_FLAG : undefined);
      const values = /^--(rcfile|init-file)$/.test(word)
        ? 1
        : word.startsWith("--")
          ? 0
          : word.split(/[oO]/).length - 1;
      const harmless = harmlessFlag.test(word) || (/^-[celuvx]*o$/.test(word) && HARMLESS_SETTINGS.has(args[at] ?? ""));
      if (!harmless) caution = UNLISTED_FLAG;
      if (!word.startsWith("--")) letters += word;
      at += values;
    }
    const operand = args[args[at] === "-" ? at + 1 : at];
    if (!letters.includes("c")) {
      const fromInput = operand === undefined || letters.includes("s") || isStreamed(operand);
      if (fromInput) return unknown(shellInput(input));
      return unknown([reads(operand), { kind: "run", words: args.slice(at), guessed: true }]);
    }
    if (typeof operand !== "string") return known([{ kind: "script", word: operand ?? "" }], UNKNOWN_WORD);
    const foreign: Effect[] = differs(operand, caution !== undefined)
      ? [{ kind: "unreadable", cause: "it is for a shell that cannot be parsed" }]
      : [];
    return {
      standing: caution ? "unknown" : "passive",
      caution,
      effects: [...foreign, { kind: "script", word: operand }],
    };
  };
}

/** Any of its words may be commands, which are read as bash only to meet stricter rules. */
const foreignShell: Program = (args) =>
  unknown([
    { kind: "unreadable", cause: "it is for a shell that cannot be parsed" },
    ...args.slice(0, 8).map((word): Effect => ({ kind: "script", word, guessed: true })),
  ]);

/** su, script and flock run the value of `-c` in a shell. Without one, the first two read their input. */
function withCommandFlag(otherwise: Program): Program {
  return (args, input) => {
    const at = args.findIndex((word) => typeof word === "string" && /^(-[a-z]*c|--command(=.*)?)$/s.test(word));
    const flag = args[at];
    if (typeof flag !== "string") return otherwise(args, input);
    return unknown([
      { kind: "script", word: flag.includes("=") ? flag.slice(flag.indexOf("=") + 1) : (args[at + 1] ?? "") },
    ]);
  };
}

const interactive = withCommandFlag((_, input) => unknown(shellInput(input)));
const posixShell = bourneShell((script) => BASH_ONLY.test(script));
const plainZsh = bourneShell((_, oddFlag) => oddFlag, /^(-[cefluvx]+|--(login|no-?rcs))$/);
/** Zsh's other flags take values where bash's do not, so the script could be any of the words. */
const zsh: Program = (args, input) => {
  const hasOddFlag = args.some((word) => /^([-+]\w*(O|o\w)|--emulate)/.test(knownPrefix(word)));
  return (hasOddFlag ? foreignShell : plainZsh)(args, input);
};
const relatedShell = bourneShell(() => true);

export const SHELLS: Record<string, Program> = {
  bash: bourneShell(() => false),
  zsh,
  ...Object.fromEntries(["sh", "dash", "ash"].map((name) => [name, posixShell])),
  ...Object.fromEntries(["ksh", "mksh"].map((name) => [name, relatedShell])),
  ...Object.fromEntries(["fish", "csh", "tcsh", "nu", "pwsh", "powershell", "cmd"].map((name) => [name, foreignShell])),
  su: interactive,
  script: interactive,
  flock: withCommandFlag((args) => unknown(launched(args, 1))),
};
