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
  return isListed(HARMLESS, assignment);
}

function isListed(table: typeof HARMLESS, assignment: Word): boolean {
  if (typeof assignment !== "string") return false;
  const name = assignment.slice(0, assignment.indexOf("="));
  return table.some(([names, values]) => names.test(name) && values.test(assignment.slice(name.length + 1)));
}

/** Variables that choose what a build makes or which tests run, and cannot name a program or a server. */
const FOR_BUILDS: [names: RegExp, values: RegExp][] = [
  [/^(GO(OS|ARCH|ARM|AMD64|DEBUG|EXPERIMENT|MAXPROCS)|GOWORK|RUST_TEST_THREADS|PYTHONWARNINGS)$/, /^[\w,=]*$/],
  [/^(NODE|RAILS|RACK|MIX|APP)_ENV$/, /^(test|testing|dev|development)$/],
  [/^GOFLAGS$/, /^-(mod=(mod|vendor|readonly)|count=\d+|race)$/],
  [/^NODE_OPTIONS$/, /^(--(max[-_]old[-_]space[-_]size=\d+|experimental-vm-modules|no-warnings|no-deprecation) ?)+$/],
  [/^(GOCACHE|GOTMPDIR|GOLANGCI_LINT_CACHE|UV_CACHE_DIR|TMPDIR)$/, /^(\/private)?\/tmp(\/\w[\w.-]*)*$/],
  [/^(GOCACHE|GOLANGCI_LINT_CACHE|UV_CACHE_DIR)$/, /^[\w./-]*\/\.[\w-]*cache(\/[\w-]+)?$/],
  [/^GOTOOLCHAIN$/, /^(local|auto)$/],
  [/^GOPROXY$/, /^off$/],
  [/^GIT_CONFIG_(GLOBAL|SYSTEM)$/, /^\/dev\/null$/],
  // As in `make test PKG=./internal/cart/...`.
  [/^(PKGS?|PACKAGES?|TESTS?|RUN|FILTER)$/, /^(?!.*\.\.(\/|\w))(\w|\.\/)[\w./-]*(?<!\/\.\.)$/],
  // A project's own switches, such as `SHOP_LOG_LEVEL=debug` and `NEXT_TELEMETRY_DISABLED=1`.
  [
    /^[A-Z][A-Z\d_]*_(TESTS?|DEBUG|VERBOSE|LOG|TELEMETRY|SNAPSHOTS?|GOLDEN)(_[A-Z\d_]+)?$/,
    /^([01]|true|false|on|off|trace|debug|info|warn|error|silent)$/i,
  ],
  [/^DJANGO_SETTINGS_MODULE$/, /^[\w.]*(\b|_)test(s|ing|_settings|s\.settings)?$/],
  [/^(LOG_LEVEL|E2E_[A-Z_]+)$/, /^[a-z\d-]*$/],
  [/^PYTHONPATH$/, /^(\.|(\.\/)?\w[\w/-]*)(:\w[\w/-]*)*$/],
  [
    /^(V|(CGO_ENABLED|UPDATE|VERBOSE|SKIP|RUN|TEST|E2E|INTEGRATION|COVERAGE|HEADLESS)(_[A-Z_]+)?)$/,
    /^(\d+|true|false)$/,
  ],
];

const BEYOND_BUILDS = /DEPLOY|PUBLISH|RELEASE|PROD|LIVE|STAGING|MIGRAT|PUSH|UPLOAD|REMOTE|DROP|RESET|WIPE|DELETE/i;

/** `NAME=value` under which a build is still a build. */
export function isBuildVariable(assignment: Word): boolean {
  return isListed(FOR_BUILDS, assignment) && !BEYOND_BUILDS.test(String(assignment));
}

const ABOUT_REPOSITORY =
  /^((PR|ISSUE)(_NUM(BER)?)?|OWNER|REPO|((BASE|HEAD|CURRENT|DEFAULT)_)?(BRANCH|SHA|COMMIT)|(MERGE_)?BASE|(RUN|JOB)_ID|WT|WORKTREE)$/;

/** By convention no program reads it, so setting it without `export` changes nothing but the line's own words. */
export function isScratchVariable(name: string): boolean {
  const special = /_proxy$|^npm_|^((cd|f|man|mail|module_)?path|histchars|argv0|auto_resume)$/;
  return /^([a-z_][a-z\d_]*|[A-Z]|FILES?|DIR|NAME|OUT|COUNT|LINE|REPLY)$/.test(name)
    ? !special.test(name)
    : ABOUT_REPOSITORY.test(name);
}

/** It decides which code the commands after it run, or where they connect. */
export function affectsLaterCommands(name: string): boolean {
  return /PATH$|^(LD|DYLD|GIT|BASH|NPM_CONFIG|XDG)_|^(HOME|IFS|ENV|GLOBIGNORE|POSIXLY_CORRECT|SHELLOPTS|SHELL|ZDOTDIR)$|(PROXY|OPTIONS|OPTS?|PAGER|EDITOR|RC|_HOME)$/i.test(
    name,
  );
}

function anyOf(names: string): RegExp {
  return new RegExp(`^(${names.trim().split(/\s+/).join("|")})$`);
}

const HOLDS_CODE = anyOf(`PS[0-4] PROMPT_COMMAND BASH_(ENV|CMDS|ALIASES|FUNC_.*) PROMPT[2-4] (READ)?NULLCMD STTY`);
/** Bash or zsh evaluates what is assigned to these as arithmetic. */
const INTEGER = anyOf(`S?RANDOM OPTIND SECONDS HISTCMD MAILCHECK COLUMNS LINES HISTSIZE SAVEHIST SHLVL FUNCNEST LINENO
  KEYTIMEOUT LISTMAX E?[UG]ID ERRNO TRY_BLOCK_.* ZLE_RPROMPT_INDENT BAUD DIRSTACKSIZE PERIOD REPORT(TIME|MEMORY) TMOUT
  LOGCHECK`);
const ZSH_TABLE = anyOf(`(dis_)?(functions|[gs]?aliases|builtins|reswords) commands options nameddirs mapfile
  [a-z]+_functions`);
const SET_BY_SHELL =
  anyOf(`_ BASH.* (OLD)?PWD REPLY LINENO E?[UG]ID PPID GROUPS EPOCH.* OPTARG PIPESTATUS FUNCNAME DIRSTACK
  MAPFILE COPROC SHELLOPTS SHLVL ZSH_.* MATCH MBEGIN MEND USERNAME match mbegin mend reply argv pipestatus dirstack
  signals prompt PROMPT psvar PSVAR watch WATCH fignore FIGNORE (cd|f|man|mail|module_)?path histchars HISTCHARS`);

/** The shell itself evaluates its value. */
export function holdsCode(name: string): boolean {
  return HOLDS_CODE.test(name) || INTEGER.test(name);
}

/** Through it, an assignment in zsh defines functions or aliases, sets options, or says where a program is. */
export function isZshTable(name: string): boolean {
  return ZSH_TABLE.test(name);
}

/** The shell changes it behind the line's back, or refuses to. */
export function isSetByShell(name: string): boolean {
  return SET_BY_SHELL.test(name) || ZSH_TABLE.test(name);
}

export function seemsSecret(name: string): boolean {
  return /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|PRIVATE|WEBHOOK|COOKIE|JWT|CONNECTION_STRING|_(URL|URI|DSN|PAT|PWD)$/.test(
    name,
  );
}
