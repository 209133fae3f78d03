import { POLICY_FILE_NAMES } from "../core/policy.js";

// Each takes a folded path, absolute or relative.

const SECRET_FOLDER = /(^|\/)(\.ssh|\.aws|\.azure|\.gnupg|\.kube|\.password-store|\.config\/(gcloud|gh))(\/|$)/;
const SECRET_NAME = new RegExp(
  `^(${[
    String.raw`\.env([._-].*)?|.*\.env|\.envrc|\.dev\.vars`,
    String.raw`id_(rsa|dsa|ecdsa|ed25519)[^.]*|.*\.(pem|key|p12|pfx|ppk|jks|keystore|kdbx)`,
    String.raw`[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.git-credentials|\.htpasswd|\.vault-token`,
    String.raw`\.?(credentials|secrets?)\.(json|ya?ml|toml)|service[-_]?account.*\.json`,
    String.raw`.*\.(tfstate|tfstate\.backup|tfvars)|\.(bash|zsh)_history`,
  ].join("|")})$`,
  "s",
);
const SECRET_PATH = /(^|\/)(\.docker\/config\.json|\.codex\/auth\.json|\.gemini\/oauth_creds\.json)$/;
const SAMPLE = /[._-](example|sample|template|dist)(\.env)?$/;

/** Matches a path that is one of these, or is beneath one. */
function anyOf(...names: string[]): RegExp {
  return new RegExp(`(^|/)(${names.join("|")})(/|$)`, "s");
}

// A `HEAD` makes its folder a repository, whose `config` can name programs for `git status` to run.
const GIT = anyOf(
  String.raw`\.git|head$|\.gitconfig(\.[^/]*)?|\.gitmodules|\.config/git|\.hg|\.hgrc|\.jj`,
  // `core.hooksPath` can name any folder, so a hook is also known by its own name.
  "(pre-(commit|push|rebase|merge-commit|applypatch|auto-gc|receive)|(prepare-)?commit-msg|applypatch-msg)$",
  "(post-(commit|checkout|merge|rewrite|applypatch|index-change|receive|update)|reference-transaction|fsmonitor-watchman)$",
);
const HOOK_MANAGERS = anyOf(
  String.raw`\.(husky|cargo-husky|(git|vite)[-_]?hooks|hooks|lefthook(-local)?|overcommit\.yml)|\.config/husky|githooks|git-hooks`,
  String.raw`\.pre-commit-(config|hooks)\.ya?ml|prek\.toml|hk\.pkl|\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)|captainhook\.json`,
  String.raw`\.(huskyrc|lintstagedrc)[^/]*|(husky|lint-staged)\.config\.\w+|\.?simple-git-hooks\.(json|[cm]?js)`,
);
const SHELLS = anyOf(
  String.raw`\.(bash(rc|_profile|_login|_logout|_aliases)|profile|z(shrc|shenv|profile|login|logout)|curlrc|wgetrc|ripgreprc|ugrep)`,
  String.raw`\.config/(fish|direnv|mise)|\.direnvrc|\.?mise((\.[\w-]+)?\.toml|/config(\.[\w-]+)?\.toml|/conf\.d)`,
  // Even `yarn --version` runs what these name.
  String.raw`\.yarnrc(\.yml)?|\.yarn/(releases|plugins)|\.pnpmfile\.[cm]js`,
  // Run at login. The `workspace` key can bring them within a mode's reach.
  String.raw`library/launch(agents|daemons)|\.config/(systemd|autostart|environment\.d)`,
);
const EDITORS = anyOf(
  String.raw`\.(vscode|idea|run|fleet|zed|helix|devcontainer(\.json)?)|[^/]*\.(code-workspace|sublime-project)`,
  String.raw`\.(vim|[gnl]?vimrc|exrc|nvim\.lua|lazy\.lua|emacs(\.d)?|dir-locals(-2)?\.el)|\.config/(nvim|zed|helix|emacs)`,
  String.raw`\.(neoconf|lsp)\.json|\.gitpod\.yml|\.(gdb|lldb)init|\.cargo/config(\.toml)?`,
  "(code|cursor|vscodium)/user/(settings|tasks|mcp)\\.json",
);
/** Hosts keep adding kinds of file that run code, so all of their folders counts, but for notes and worktrees. */
const HOST_FOLDERS = anyOf(
  String.raw`\.(claude|codex|gemini|cursor)(?=/(?!(worktrees|plans|projects|rules|agent-memory[^/]*|memories|tmp)(/|$)|[^/]*\.md$))`,
  String.raw`\.(windsurf|codeium|kiro|roo|kilocode|continue|amazonq|factory|qwen|augment|junie|copilot|(claude|codex|cursor)-plugin)`,
  String.raw`\.(cline|kilo|trae|amp|goose|pi|crush\.json)|\.agents?/(workflows|skills|hooks(\.json)?)`,
  String.raw`\.clinerules/(hooks|workflows)|\.aider\.conf\.yml|\.github/(agents|skills|copilot|(mcp|lsp)\.json)`,
);

/** A host runs the hooks and commands that these define, and one of those could rewrite or approve a call. */
const HOST_EXTENSIONS = anyOf(
  String.raw`\.(claude|codex|gemini|cursor)/(agents|skills|commands)|\.agents/(skills|plugins)`,
  String.raw`\.claude/(shell-snapshots|session-env)|\.codex/rules|\.gemini/policies|\.github/hooks`,
  String.raw`\.opencode(?!/plans/[^/]*\.md$)|\.config/opencode|opencode\.jsonc?`,
);

const HOOK_SETTINGS = new RegExp(
  `(^|/)(${[
    String.raw`\.(claude|codex|gemini|cursor)(/hooks(/.*)?)?`,
    String.raw`\.claude/settings[^/]*\.json|\.claude\.json|\.mcp\.json|managed-settings\.json`,
    String.raw`\.codex/(config\.toml|hooks\.json)|\.gemini/settings\.json|\.cursor/(hooks|mcp)\.json`,
    "etc/(claude-code|codex|gemini-cli|cursor)(/.*)?",
    String.raw`application support/((claudecode|geminicli)(/.*)?|cursor/hooks\.json)`,
    // Plugins and extensions bring hooks of their own, and a .env can unset the hook's variables.
    String.raw`\.(claude|codex|cursor)/(plugins|managed)(/.*)?|\.gemini/(extensions(/.*)?|\.env|trusted\w+\.json)`,
    String.raw`\.codex/(managed_config|requirements|[^/]*\.config)\.toml|[^/]*\.holdpoint-(bytecode|project|note)`,
  ].join("|")})$`,
  "s",
);

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isSecret(path: string): boolean {
  const name = nameOf(path);
  return SECRET_FOLDER.test(path) || SECRET_PATH.test(path) || (SECRET_NAME.test(name) && !SAMPLE.test(name));
}

const RUN_CODE = [GIT, HOOK_MANAGERS, SHELLS, EDITORS, HOST_FOLDERS];

/** Writing it decides what git, a shell, an editor or a coding agent will run. */
export function steersPrograms(path: string): boolean {
  return RUN_CODE.some((pattern) => pattern.test(path));
}

export function isInHostFolder(path: string): boolean {
  return HOST_FOLDERS.test(path);
}

/** A coding agent's sub-agents, skills, commands and plugins. */
export function isHostExtension(path: string): boolean {
  return HOST_EXTENSIONS.test(path);
}

/** At any depth: the nearest policy file rules, so a new one would take over. */
export function isPolicyFile(path: string): boolean {
  return POLICY_FILE_NAMES.includes(nameOf(path));
}

export function isHookSettings(path: string): boolean {
  return HOOK_SETTINGS.test(path);
}

export function isSensitive(access: "read" | "write", path: string): boolean {
  return (
    isSecret(path) ||
    (access === "write" &&
      (steersPrograms(path) || isPolicyFile(path) || isHookSettings(path) || isHostExtension(path)))
  );
}
