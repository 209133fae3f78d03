// Where each host reads hooks from.
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Host } from "../../adapters/hooks/hosts.js";

interface Places {
  /** In the home folder, and in a project. */
  folder: string;
  /** Where a variable has put the user's. */
  moved?(env: NodeJS.ProcessEnv): string | undefined;
  file: string;
  /** The command names this machine's paths, so it goes where a team does not share it, if there is such a file. */
  localFile?: string;
  /** The host's other settings, where its hooks are not among them. */
  configs?: string[];
}

const PLACES: Record<Host, Places> = {
  "claude-code": {
    folder: ".claude",
    moved: (env) => env.CLAUDE_CONFIG_DIR,
    file: "settings.json",
    localFile: "settings.local.json",
  },
  codex: { folder: ".codex", moved: (env) => env.CODEX_HOME, file: "hooks.json", configs: ["config.toml"] },
  gemini: {
    folder: ".gemini",
    moved: (env) => env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, ".gemini"),
    file: "settings.json",
  },
  cursor: { folder: ".cursor", file: "hooks.json" },
  opencode: {
    folder: ".opencode",
    moved: (env) => join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
    file: "plugins/holdpoint.js",
    configs: ["opencode.json", "opencode.jsonc", "config.json"],
  },
};

export function userFolder(host: Host): string {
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
  const { folder, configs = [] } = PLACES[host];
  const atTheTop = configs.filter((name) => name.startsWith(host)).map((name) => join(project, name));
  const inFolders = [userFolder(host), join(project, folder)].flatMap((at) => configs.map((name) => join(at, name)));
  return [...new Set([...inFolders, ...atTheTop])];
}

/** It is directly in a folder with the host's usual name, such as `.claude`. */
export function isInUsualFolder(host: Host, file: string): boolean {
  return basename(dirname(file)) === PLACES[host].folder;
}

export function geminiExtension(): { folder: string; hooks: string } {
  const folder = join(userFolder("gemini"), "extensions/holdpoint");
  return { folder, hooks: join(folder, "hooks/hooks.json") };
}

/** Every file of the user's or the project's that could switch the hook off. */
export function switchFiles(host: Host, project: string): string[] {
  const extension = host === "gemini" ? [geminiExtension().hooks] : [];
  return [...allSettings(host, project), ...configFiles(host, project), ...extension];
}
