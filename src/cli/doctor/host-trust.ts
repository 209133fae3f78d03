// Codex and Gemini CLI skip a hook in silence unless they trust it, or its folder.
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import canonicalize from "canonicalize";
import { type Json, type JsonObject, listAt, ownValue } from "../../core/json.js";
import { isWithin } from "../../footprint/path-pattern.js";
import { localDisk } from "../../gate/disk.js";
import { hooksIn, type InstalledHook } from "../install/installed-hooks.js";
import { readConfig, readSettings, type Settings } from "../install/settings-file.js";
import { geminiExtension, userFolder, userSettings } from "../install/settings-places.js";
import type { Finding } from "./finding.js";

export interface FoundHook {
  settings: Settings;
  hook: InstalledHook;
}

function valueAt(root: Json | undefined, ...path: string[]): Json | undefined {
  return path.reduce(ownValue, root);
}

/** Codex hashes an entry with its defaults filled in. `npm run test:hosts` checks this against Codex itself. */
export function codexTrustFor({ settings, hook }: FoundHook): { key: string; hash: string } {
  const [, , group, , index] = hook.path;
  const event_name = hook.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
  const matcher = ownValue(listAt(settings.value.hooks, hook.event)[Number(group)], "matcher");
  const { type, command, timeout = 600, async = false, statusMessage } = hook.entry;
  const identity = { event_name, matcher, hooks: [{ type, command, timeout, async, statusMessage }] };
  const hash = createHash("sha256").update(String(canonicalize(identity)));
  return { key: `${settings.file}:${event_name}:${group}:${index}`, hash: `sha256:${hash.digest("hex")}` };
}

function trustsProject(config: JsonObject, folder: string): boolean {
  const level = valueAt(config, "projects", folder, "trust_level");
  return level ? level === "trusted" : folder !== dirname(folder) && trustsProject(config, dirname(folder));
}

export function checkCodexTrust(found: FoundHook[], project: string): Finding[] {
  const config = readConfig(join(userFolder("codex"), "config.toml"));
  const skipped = found.filter((each) => {
    const { key, hash } = codexTrustFor(each);
    const states = valueAt(config, "hooks", "state");
    const realKey = key.replace(each.settings.file, () => localDisk.realPath(each.settings.file));
    const state = ownValue(states, key) ?? ownValue(states, realKey);
    return ownValue(state, "trusted_hash") !== hash || ownValue(state, "enabled") === false;
  });
  const events = [...new Set(skipped.map(({ hook }) => hook.event))].join(", ");
  const isProjects = found.every(({ settings }) => settings.file !== userSettings("codex"));
  const failed = { subject: "codex", status: "failed" } as const;
  const findings: Finding[] = [];
  if (events) {
    const text = `Codex does not trust these hooks as they are now, and skips them: ${events}. Start Codex, and trust them in /hooks.`;
    findings.push({ ...failed, text, awaitsTrust: true });
  }
  if (isProjects && !trustsProject(config, project))
    findings.push({ ...failed, text: "Codex does not trust this project, and skips its hooks." });
  return findings;
}

/** The longest rule that holds the folder decides. */
function geminiTrusts(folder: string): boolean {
  const { GEMINI_CLI_TRUST_WORKSPACE: forced, GEMINI_CLI_TRUSTED_FOLDERS_PATH: moved } = process.env;
  if (forced === "true" || forced === "false") return forced === "true";
  if (valueAt(readConfig(userSettings("gemini")), "security", "folderTrust", "enabled") === false) return true;
  const [rule] = Object.entries(readConfig(moved || join(userFolder("gemini"), "trustedFolders.json")))
    .filter(([path, level]) => isWithin(localDisk.realPath(level === "TRUST_PARENT" ? dirname(path) : path), folder))
    .sort(([a], [b]) => b.length - a.length);
  return rule !== undefined && rule[1] !== "DO_NOT_TRUST";
}

/** Each override is a folder, with a `!` in front if it disables, and a `*` behind if it reaches inside. */
function isExtensionOn(folder: string): boolean {
  const enablement = readConfig(join(dirname(geminiExtension().folder), "extension-enablement.json"));
  const last = listAt(enablement.holdpoint, "overrides")
    .map(String)
    .findLast((rule) => {
      const path = rule.replace(/^!|\/?\*?$/g, "") || "/";
      return rule.endsWith("*") ? isWithin(path, folder) : path === folder;
    });
  return !last?.startsWith("!");
}

export function geminiTrustFaults(guards: FoundHook[], project: string): string[] {
  const { folder, hooks } = geminiExtension();
  const isLoaded = readConfig(join(folder, "gemini-extension.json")).name === "holdpoint" && isExtensionOn(project);
  const copies = isLoaded
    ? hooksIn(readSettings(hooks).value, "gemini").filter(({ event }) => event === "BeforeTool")
    : [];
  const own = guards.find(({ settings }) => settings.file === userSettings("gemini"))?.hook;
  if (own && copies.some(({ command, entry }) => command !== own.command || entry.name !== own.entry.name))
    return [`The hook in ${hooks} differs from your settings', so both run. Run: holdpoint install gemini`];
  if (copies.length > 0 || geminiTrusts(project)) return [];
  const hint = "Trust the folder, or have Holdpoint's extension enabled: holdpoint install gemini";
  return [`Gemini CLI does not trust this folder, and runs here without the hook. ${hint}`];
}
