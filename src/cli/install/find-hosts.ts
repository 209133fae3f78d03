// Which coding agents this user has. None of them is started to find out.
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isOlderThan, packageVersion } from "../../adapters/hooks/host-version.js";
import { HOSTS, type Host } from "../../adapters/hooks/hosts.js";
import { localDisk } from "../../gate/disk.js";
import { userFolder } from "./settings-places.js";

const PROGRAMS: Record<Host, string> = {
  "claude-code": "claude",
  codex: "codex",
  gemini: "gemini",
  cursor: "cursor",
  opencode: "opencode",
};

function programOf(host: Host): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, PROGRAMS[host])).find(existsSync);
}

/** An editor's extension puts no program on PATH, but has the same settings folder. */
export function findHosts(): Host[] {
  return HOSTS.filter((host) => programOf(host) !== undefined || existsSync(userFolder(host)));
}

/** From the path that its own installer and Homebrew give it, or from its npm package. */
function claudeVersion(): string | undefined {
  const program = programOf("claude-code");
  if (!program) return undefined;
  const inPath = /\/(?:claude\/versions|claude-code(?:@\w+)?)\/(\d+\.\d+\.\d+)/.exec(localDisk.realPath(program));
  return packageVersion(program, "@anthropic-ai/claude-code") ?? inPath?.[1];
}

/** Such a version objects to the name of the event for a skill's inline commands. */
export function hasOldClaudeCode(): boolean {
  return isOlderThan(claudeVersion(), "2.1.332");
}
