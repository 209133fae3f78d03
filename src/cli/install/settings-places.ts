// Where each host reads hooks from.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Host } from "../../adapters/hooks/hosts.js";

interface Places {
  /** In the home folder, and in a project. */
  folder: string;
  /** Where a variable has put the user's. */
  moved?(env: NodeJS.ProcessEnv): string | undefined;
  file: string;
  /** The command names this machine's paths, so it goes where a team does not share it, if there is such a file. */
  localFile?: string;
  /** Can switch hooks off, and is not JSON. */
  config?: string;
}

const PLACES: Record<Host, Places> = {
  "claude-code": {
    folder: ".claude",
    moved: (env) => env.CLAUDE_CONFIG_DIR,
    file: "settings.json",
    localFile: "settings.local.json",
  },
  codex: { folder: ".codex", moved: (env) => env.CODEX_HOME, file: "hooks.json", config: "config.toml" },
  gemini: {
    folder: ".gemini",
    moved: (env) => env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, ".gemini"),
    file: "settings.json",
  },
  cursor: { folder: ".cursor", file: "hooks.json" },
};

function userFolder(host: Host): string {
  const { folder, moved } = PLACES[host];
  return resolve(moved?.(process.env) || join(homedir(), folder));
}

export function userSettings(host: Host): string {
  return join(userFolder(host), PLACES[host].file);
}

/** The first is the one that `install` writes. */
export function projectSettings(host: Host, project: string): [string, ...string[]] {
  const { folder, file, localFile } = PLACES[host];
  const shared = join(project, folder, file);
  return localFile ? [join(project, folder, localFile), shared] : [shared];
}

/** The user's first. In the home folder, the project's file is the same one. */
export function allSettings(host: Host, project: string): string[] {
  return [...new Set([userSettings(host), ...projectSettings(host, project)])];
}

export function configFiles(host: Host, project: string): string[] {
  const { folder, config } = PLACES[host];
  return config ? [...new Set([join(userFolder(host), config), join(project, folder, config)])] : [];
}

/** Every file of the user's or the project's that could switch the hook off. */
export function switchFiles(host: Host, project: string): string[] {
  return [...allSettings(host, project), ...configFiles(host, project)];
}
