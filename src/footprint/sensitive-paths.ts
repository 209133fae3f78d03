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

// A `HEAD` makes its folder a repository, whose `config` can name programs for `git status` to run.
const GIT = /(^|\/)(\.git(\/|$)|head$|\.gitconfig$|\.config\/git(\/|$))/;
const START_UP = /(^|\/)\.(bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|zlogin|curlrc|wgetrc)$/;

const HOOK_SETTINGS = new RegExp(
  `(^|/)(${[
    String.raw`\.(claude|codex|gemini|cursor)(/hooks(/.*)?)?`,
    String.raw`\.claude/settings[^/]*\.json|\.claude\.json|\.mcp\.json|managed-settings\.json`,
    String.raw`\.codex/(config\.toml|hooks\.json)|\.gemini/settings\.json|\.cursor/(hooks|mcp)\.json`,
    "etc/(claude-code|codex|gemini-cli|cursor)(/.*)?",
    String.raw`application support/((claudecode|geminicli)(/.*)?|cursor/hooks\.json)`,
    // Plugins and extensions bring hooks of their own, and a .env can unset the hook's variables.
    String.raw`\.(claude|codex|cursor)/(plugins|managed)(/.*)?|\.gemini/(extensions(/.*)?|\.env|trusted\w+\.json)`,
    String.raw`\.codex/(managed_config|requirements|[^/]*\.config)\.toml|[^/]*\.holdpoint-bytecode`,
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

/** Writing it decides what git, or the next shell, will run. */
export function steersPrograms(path: string): boolean {
  return GIT.test(path) || START_UP.test(path);
}

/** At any depth: the nearest policy file rules, so a new one would take over. */
export function isPolicyFile(path: string): boolean {
  return POLICY_FILE_NAMES.includes(nameOf(path));
}

export function isHookSettings(path: string): boolean {
  return HOOK_SETTINGS.test(path);
}

export function isSensitive(access: "read" | "write", path: string): boolean {
  return isSecret(path) || (access === "write" && (steersPrograms(path) || isPolicyFile(path) || isHookSettings(path)));
}
