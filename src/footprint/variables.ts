import type { Word } from "../core/footprint.js";

const SWITCH = /^[\w.,:*+-]*$/;
/** Some other encodings change how a shell splits its text. */
const LOCALE = /^(C|POSIX|[a-z_]*\.utf-?8|[a-z]{2}(_[a-z]{2})?|)$/i;

/** Variables that change only how a program prints, with the values that are safe for each. */
const HARMLESS: [names: RegExp, values: RegExp][] = [
  [/^(CI|DEBUG|NO_COLOR|FORCE_COLOR|CLICOLOR|CLICOLOR_FORCE|COLORTERM|TERM|COLUMNS|LINES)$/, SWITCH],
  [/^(RUST_BACKTRACE|RUST_LOG|CARGO_TERM_COLOR|GIT_TERMINAL_PROMPT|NODE_NO_WARNINGS)$/, SWITCH],
  [/^PYTHON(UNBUFFERED|DONTWRITEBYTECODE|IOENCODING|HASHSEED|UTF8)$/, SWITCH],
  [/^(LANG|LANGUAGE|LC_[A-Z]+)$/, LOCALE],
  [/^TZ$/, /^\w[\w/+-]*$/],
  [/^(GIT_)?PAGER$/, /^(cat)?$/],
  [/^NODE_ENV$/, /^(test|development)$/],
];

/** `NAME=value` that an allow rule looks past. */
export function isHarmlessVariable(assignment: Word): boolean {
  if (typeof assignment !== "string") return false;
  const name = assignment.slice(0, assignment.indexOf("="));
  return HARMLESS.some(([names, values]) => names.test(name) && values.test(assignment.slice(name.length + 1)));
}

/** By convention no program reads it, so setting it without `export` changes nothing but the line's own words. */
export function isScratchVariable(name: string): boolean {
  const special = /_proxy$|^npm_|^(path|cdpath|fpath|manpath|module_path|histchars|argv0|auto_resume)$/;
  return /^([a-z_][a-z\d_]*|[A-Z]|FILES?|DIR|NAME|OUT|COUNT|LINE|REPLY)$/.test(name) && !special.test(name);
}

/** It decides which code the commands after it run, or where they connect. */
export function steersCommands(name: string): boolean {
  return /PATH$|^(LD|DYLD|GIT|BASH|NPM_CONFIG|XDG)_|^(HOME|IFS|ENV|GLOBIGNORE|POSIXLY_CORRECT|SHELLOPTS|SHELL)$|(PROXY|OPTIONS|OPTS?|PAGER|EDITOR|RC|_HOME)$/i.test(
    name,
  );
}

/** The shell itself evaluates its value. */
export function holdsCode(name: string): boolean {
  return /^(PS[0-4]|PROMPT_COMMAND|BASH_(ENV|CMDS|ALIASES|FUNC_.*)|S?RANDOM|OPTIND|SECONDS|HISTCMD|MAILCHECK)$/.test(
    name,
  );
}

/** The shell changes it behind the line's back, or refuses to. */
export function isShellsOwn(name: string): boolean {
  return /^(_|BASH.*|(OLD)?PWD|REPLY|LINENO|E?UID|PPID|GROUPS|EPOCH.*|OPTARG|PIPESTATUS|FUNCNAME|DIRSTACK|MAPFILE|COPROC|SHELLOPTS|SHLVL)$/.test(
    name,
  );
}

export function seemsSecret(name: string): boolean {
  return /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|PRIVATE|_(URL|URI|DSN|PAT)$/.test(name);
}
