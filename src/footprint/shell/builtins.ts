import type { Word } from "../../core/footprint.js";
import { launched } from "../programs/launchers.js";
import { parseOptions, UNKNOWN_WORD, valuesOf } from "../programs/options.js";
import { type Effect, known, knownPrefix, mayBeFlag, type Reading, reads, unknown } from "../programs/reading.js";
import { HARMLESS_SETTINGS, isStreamed } from "../programs/shells.js";
import { textOf } from "../recording.js";
import { isHarmlessVariable, isScratchVariable } from "../variables.js";
import { assign, setVariable, splitAssignment } from "./assignments.js";
import { changeFolder } from "./change-folder.js";
import { joinScopes, type Scope, withoutVariables, withUnknownSettings } from "./scope.js";
import { markUnreadable, type Shell } from "./shell.js";
import { isPlainNumber, numericArguments } from "./zsh.js";

export interface BuiltinReading extends Reading {
  /** Changes the shell's state, and may return the state on failure. */
  change?: (shell: Shell, command: { index: number; text: string; variables: Word[] }) => Scope | undefined;
}

type Builtin = (args: Word[]) => BuiltinReading;

const SUBSCRIPT = "a variable's name or subscript can run commands";
const ARITHMETIC = "arithmetic on text that is not known to be a number can run commands";
const ZSH_ONLY = "zsh has a builtin of this name, which can run commands or change how later ones are read";
const PASSIVE: Reading = { standing: "passive", effects: [] };

function withShellChange(reading: Reading, change: (shell: Shell) => void): BuiltinReading {
  return { ...reading, change: (shell) => void change(shell) };
}

function withScopeChange(reading: Reading, next: (scope: Scope) => Scope): BuiltinReading {
  return withShellChange(reading, (shell) => {
    shell.scope = next(shell.scope);
  });
}

/** It fills variables with what cannot be known. */
function assigningUnknown(reading: Reading, names: Word[]): BuiltinReading {
  return withShellChange(reading, (shell) => {
    for (const name of names)
      if (typeof name === "string" && /^\w+$/.test(name)) assign(shell, name, undefined);
      else markUnreadable(shell, textOf(name), SUBSCRIPT);
  });
}

/** After it, nothing about the shell can be told. */
function opaque(cause: string, scripts: Word[] = []): BuiltinReading {
  const effects = scripts.map((word): Effect => ({ kind: "script", word }));
  return withScopeChange(unknown([{ kind: "unreadable", cause }, ...effects]), withUnknownSettings);
}

/** Zsh evaluates the words that `numbersIn` picks as arithmetic. */
function takingNumbers(builtin: Builtin, numbersIn = (args: Word[]): Word[] => args): Builtin {
  return (args) => (numbersIn(args).every(isPlainNumber) ? builtin(args) : opaque(ARITHMETIC));
}

function moving(name: string): Builtin {
  return (args) => ({
    ...PASSIVE,
    change: (shell, { index, variables }) => changeFolder(shell, name, args, index, variables),
  });
}

function declaring(exports: boolean, locks = false): Builtin {
  return (args) => {
    const flags = args.filter((word) => typeof word === "string" && /^[-+]/.test(word));
    const operands = args.filter((word) => !flags.includes(word));
    const evaluates = flags.some(
      (flag) =>
        /[in]/.test(knownPrefix(flag)) ||
        (/a/i.test(knownPrefix(flag)) && operands.some(splitAssignment)) ||
        // Zsh's floats, tied variables and patterns.
        (/[EFTm]/.test(knownPrefix(flag)) && operands.length > 0),
    );
    if (evaluates && !(exports && flags.every((flag) => flag === "-n")))
      return opaque("what it declares is evaluated, and can run commands");
    const harmless = (word: Word): boolean =>
      isHarmlessVariable(word) || (!exports && isScratchVariable(splitAssignment(word)?.name ?? ""));
    const passive = flags.length === 0 && !locks && operands.length > 0 && operands.every(harmless);
    return withShellChange(passive ? PASSIVE : unknown(), (shell) => {
      for (const word of operands) {
        const { name, value } = splitAssignment(word) ?? { name: textOf(word), value: undefined };
        // `declare x='(…)'` is parsed again if `x` is an array.
        if (!/^\w+$/.test(name) || (typeof value === "string" && value.startsWith("(")))
          markUnreadable(shell, textOf(word), SUBSCRIPT);
        // `local` fails outside a function, so only what is exported is sure to be set.
        else setVariable(shell, name, exports ? value : undefined, word);
      }
      if (flags.length > 0 || locks) shell.scope = withUnknownSettings(shell.scope);
    });
  };
}

const READ = { permitted: "-rs -a= -d= -n= -N= -p= -t= -u=", inOrder: true };

const read: Builtin = (args) => {
  const options = parseOptions(READ, args);
  // Zsh takes these values for a variable's name, or for arithmetic.
  if (!valuesOf(options, "-n", "-t").every(isPlainNumber)) return opaque(ARITHMETIC);
  return assigningUnknown(known([], options.caution), [...options.operands, ...valuesOf(options, "-a")]);
};

const printf: Builtin = ([first = "", ...rest]) => {
  if (typeof first !== "string")
    return mayBeFlag(first) ? withScopeChange(known([], UNKNOWN_WORD), withoutVariables) : known([]);
  if (first.startsWith("-v")) return printingInto(first.length > 2 ? first.slice(2) : (rest[0] ?? ""));
  const format = first === "--" ? (rest[0] ?? "") : first;
  // `%n` stores a count in the variable that its argument names.
  return typeof format !== "string" || /%[^a-z%]*[hlLjzt]*n/.test(format)
    ? withScopeChange(known([], "it may set a variable"), withUnknownSettings)
    : known([]);
};

function printedNumbers(args: Word[]): Word[] {
  let at = 0;
  while (knownPrefix(args[at] ?? "").startsWith("-v")) at += args[at] === "-v" ? 2 : 1;
  const [format = "", ...rest] = args.slice(args[at] === "--" ? at + 1 : at);
  return numericArguments(format, rest);
}

/** `printf -v`. A second `-v` would name another variable, so all are forgotten. */
function printingInto(name: Word): BuiltinReading {
  const { change } = assigningUnknown(unknown(), [name]);
  return {
    ...known([], "it sets a variable"),
    change(shell, command) {
      shell.scope = withoutVariables(shell.scope);
      return change?.(shell, command);
    },
  };
}

const BASH_OPTION =
  /^(allexport|braceexpand|emacs|err(exit|trace)|functrace|hashall|hist(expand|ory)|monitor|no(clobber|exec|glob|tify|unset)|physical|pipefail|posix|verbose|vi|xtrace)$/;

const set: Builtin = (args) => {
  const harmless = (word: Word, at: number): boolean =>
    typeof word === "string" &&
    (/^[-+][euvx]+$/.test(word) ||
      (/^[-+][euvx]*o$/.test(word) && HARMLESS_SETTINGS.has(args[at + 1] ?? "")) ||
      HARMLESS_SETTINGS.has(word));
  if (args.length > 0 && args.every(harmless)) return PASSIVE;
  if (args.length === 0 || args[0] === "--") return unknown();
  const isZshOption = (word: Word, at: number): boolean =>
    /^[-+]\w*o$/.test(knownPrefix(args[at - 1] ?? ""))
      ? !BASH_OPTION.test(textOf(word))
      : /^[-+](?!-$|[abefhkmnptuvxBCEHPT]*o?$)/.test(knownPrefix(word));
  return args.some(isZshOption) ? opaque(ZSH_ONLY) : withScopeChange(unknown(), withUnknownSettings);
};

const jump: Builtin = () =>
  withShellChange(PASSIVE, ({ exits, scope }) => {
    for (const exit of exits) exit.scope = joinScopes(scope, exit.scope ?? scope);
  });

const exit: Builtin = (args) =>
  // With any other arguments, such as `--help`, the shell may go on.
  /^\d{0,3}$/.test(args.map(textOf).join(" "))
    ? withScopeChange(PASSIVE, (scope) => ({ ...scope, ended: true }))
    : PASSIVE;

const source: Builtin = (args) => {
  const [file = ""] = args[0] === "--" ? args.slice(1) : args;
  return isStreamed(file)
    ? opaque("it runs text that is only known when it runs")
    : withScopeChange(unknown([reads(file)]), withoutVariables);
};

const evaluate: Builtin = (args) => {
  const reading = opaque(
    "eval runs text as commands",
    args.every((word) => typeof word === "string") ? [args.join(" ")] : [],
  );
  return withScopeChange(reading, (scope) => ({ ...withUnknownSettings(scope), folders: undefined }));
};

const trap: Builtin = (args) => {
  const [action = ""] = args[0] === "--" ? args.slice(1) : args;
  if (action === "" || action === "-" || action === "-p" || action === "-l") return unknown();
  // The action runs later, in whatever state the shell has by then, and can change that state.
  const reading = unknown([{ kind: "script", word: action, elsewhere: true }]);
  const onlyAtExit = args.slice(1).every((signal) => signal === "EXIT" || signal === "0");
  return withShellChange(reading, (shell) => {
    // In zsh, a trap on `EXIT` that a function sets runs when the function returns.
    if (!onlyAtExit || shell.calling.size > 0)
      shell.scope = { ...withUnknownSettings(shell.scope), folders: undefined };
  });
};

const redefining: Builtin = (args) => (args.length === 0 ? unknown() : opaque("it changes what later words run"));

const mapfile: Builtin = (args) => {
  const options = parseOptions({ permitted: "-t -d= -n= -O= -s= -u=", inOrder: true }, args);
  return options.caution ? opaque("it can run a command for each line") : assigningUnknown(known([]), options.operands);
};

/** A word that zsh puts before a command. The command is a guess, since bash would not run it. */
function modifier(skipped: number): Builtin {
  return (args) => {
    const reading = opaque(ZSH_ONLY);
    const words = args.slice(skipped);
    return { ...reading, effects: [...reading.effects, ...(words.length > 0 ? launched(words, 0) : [])] };
  };
}

const ZSH_BUILTINS =
  `autoload bindkey bye chdir disable emulate float foreach functions getln integer logout print private
  pushln r sched setopt unsetopt vared zcompile zformat zle zmodload zparseopts zregexparse zstyle`.split(/\s+/);

/** The commands that change the shell's own state. */
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    ...Object.fromEntries(ZSH_BUILTINS.map((name) => [name, () => opaque(ZSH_ONLY)])),
    "-": modifier(0),
    noglob: modifier(0),
    nocorrect: modifier(0),
    repeat: modifier(1),
    cd: moving("cd"),
    pushd: moving("pushd"),
    popd: moving("popd"),
    export: declaring(true),
    declare: declaring(false),
    typeset: declaring(false),
    local: declaring(false),
    readonly: declaring(false, true),
    unset: (args) =>
      assigningUnknown(
        unknown(),
        args.filter((word) => word !== "-v" && word !== "-f"),
      ),
    read,
    mapfile,
    readarray: mapfile,
    getopts: (args) => assigningUnknown(known([]), args.slice(1, 2)),
    wait: (args) =>
      args.some((word) => mayBeFlag(word) && word !== "-n" && textOf(word) !== "$!")
        ? withScopeChange(unknown(), withoutVariables)
        : PASSIVE,
    printf: takingNumbers(printf, printedNumbers),
    set,
    shopt: () => withScopeChange(unknown(), withUnknownSettings),
    shift: takingNumbers(() => PASSIVE),
    break: takingNumbers(jump),
    continue: takingNumbers(jump),
    return: takingNumbers(jump),
    exit: takingNumbers(exit),
    source,
    ".": source,
    eval: evaluate,
    trap,
    let: () => opaque(ARITHMETIC),
    alias: redefining,
    enable: redefining,
    hash: (args) => (args.every((word) => word === "-r") ? unknown() : redefining(args)),
    compgen: redefining,
    complete: redefining,
    bind: redefining,
    fc: () => opaque("it runs commands from the history"),
    jobs: (args) => (args.includes("-x") ? opaque("it runs a command") : unknown()),
  } satisfies Record<string, Builtin>),
);
