// The MCP servers in a host's settings that are started through `holdpoint mcp`.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Host } from "../../adapters/hooks/hosts.js";
import { foldersUpFrom } from "../../adapters/hooks/payload.js";
import { isJsonObject, type Json, listAt, ownValue } from "../../core/json.js";
import { anchored, type HookFlags } from "../hook/hook-flags.js";
import { isOurProgram } from "../install/hook-command.js";
import { readConfig } from "../install/settings-file.js";
import { allSettings, configFiles } from "../install/settings-places.js";
import { isProxyRunning } from "./running-proxies.js";
import { defaultName } from "./server-name.js";

export interface HostServer {
  /** The host's name for it. */
  name: string;
  file: string;
  /** Absent if it is not behind the proxy. */
  proxy?: { name: string; policy?: string; store?: string; variables: Record<string, string | undefined> };
}

/** They choose the store. */
const STORE_VARIABLES = ["HOLDPOINT_URL", "HOLDPOINT_STORE", "HOLDPOINT_HOME", "XDG_STATE_HOME"];
/** What may come before our program on a command line that does start it. */
const LAUNCHER = /(^|\/)(node|npx|pnpm|bunx|dlx|exec|-y|--yes)$/;
const TEXT = { type: "string" } as const;
const FLAGS = { name: TEXT, policy: TEXT, store: TEXT, url: TEXT, wait: TEXT, header: TEXT, listen: TEXT };

/** Each file, with the paths in it to a table of servers. */
function tablesOf(host: Host, project: string): [file: string, ...paths: string[][]][] {
  if (host === "codex") return configFiles(host, project).map((file) => [file, ["mcp_servers"]]);
  if (host === "opencode") return configFiles(host, project).map((file) => [file, ["mcp"]]);
  if (host === "gemini") return allSettings(host, project).map((file) => [file, ["mcpServers"]]);
  if (host === "cursor") return [homedir(), project].map((at) => [join(at, ".cursor/mcp.json"), ["mcpServers"]]);
  const own = join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json");
  return [
    [own, ["mcpServers"], ["projects", project, "mcpServers"]],
    ...foldersUpFrom(project).map((folder): [string, string[]] => [join(folder, ".mcp.json"), ["mcpServers"]]),
  ];
}

/** Codex starts a server with only the variables that its entry sets or names. */
function variablesOf(host: Host, entry: Json): Record<string, string | undefined> {
  const set = ownValue(entry, "env") ?? ownValue(entry, "environment");
  const inherits = (name: string): boolean => host !== "codex" || listAt(entry, "env_vars").includes(name);
  return Object.fromEntries(
    STORE_VARIABLES.map((name) => [name, ownValue(set, name)?.toString() ?? (inherits(name) ? process.env[name] : "")]),
  );
}

function proxyIn(host: Host, entry: Json, project: string): HostServer["proxy"] {
  const words = [ownValue(entry, "command") ?? [], listAt(entry, "args")].flat().map(String);
  const at = words.findIndex((word) => !LAUNCHER.test(word));
  if (!isOurProgram(words[at] ?? "") || words[at + 1] !== "mcp" || ownValue(entry, "cwd")) return undefined;
  const args = words.slice(at + 2);
  // What follows the server's own program is that program's.
  const { tokens } = parseArgs({ args, options: FLAGS, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind === "positional")?.index ?? args.length;
  const given = parseArgs({ args: args.slice(0, end), options: FLAGS, strict: false }).values as Record<string, string>;
  const [command = "", ...rest] = args.slice(end);
  const target = given.url && URL.canParse(given.url) ? { url: given.url, headers: {} } : { command, args: rest };
  const policy = given.policy && resolve(project, given.policy);
  const { store } = anchored({ store: given.store });
  return { name: given.name ?? defaultName(target), policy, store, variables: variablesOf(host, entry) };
}

export function serversOf(host: Host, project: string): HostServer[] {
  return tablesOf(host, project).flatMap(([file, ...paths]) => {
    const settings = existsSync(file) ? readConfig(file) : {};
    return paths.flatMap((path) => {
      const table = path.reduce<Json | undefined>(ownValue, settings);
      const entries = Object.entries(isJsonObject(table) ? table : {});
      return entries.map(([name, entry]) => ({ name, file, proxy: proxyIn(host, entry, project) }));
    });
  });
}

/** The variables that would give the proxy another store than this process has. `--store` outranks them. */
export function strayVariables({ store, variables }: NonNullable<HostServer["proxy"]>): string[] {
  return store ? [] : STORE_VARIABLES.filter((name) => (variables[name] || "") !== (process.env[name] || ""));
}

/** Codex writes `_` for `-` in a tool's name. */
function inToolName(name: string): string {
  return name.replace(/\W/g, "_");
}

/** The proxy has this hook's policy and store, and gives the tools the names that the hook would. */
export function matchesHook({ name, proxy }: HostServer, flags: HookFlags): boolean {
  if (
    !proxy ||
    inToolName(proxy.name) !== inToolName(name) ||
    proxy.policy !== flags.policy ||
    proxy.store !== flags.store
  )
    return false;
  const sameServer = !flags.server || flags.server === proxy.variables.HOLDPOINT_URL?.replace(/\/+$/, "");
  return sameServer && strayVariables(proxy).length === 0;
}

/** Whether a tool is behind such a proxy, whichever server's definition the host has taken. In doubt it is not. */
export function isBehindProxy(host: Host, project: string, tool: string, flags: HookFlags): boolean {
  try {
    // A server's name may have `__` in it, so more than one name can fit.
    const definitions = serversOf(host, project).filter(({ name }) =>
      inToolName(tool).startsWith(`mcp__${inToolName(name)}__`),
    );
    const isGuarded = (server: HostServer): boolean =>
      matchesHook(server, flags) && !!server.proxy && isProxyRunning({ ...server.proxy, folder: project });
    return definitions.length > 0 && definitions.every(isGuarded);
  } catch {
    return false;
  }
}
