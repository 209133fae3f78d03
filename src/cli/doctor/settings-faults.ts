// What in a host's settings would let a call past the hook.
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { type JsonObject, ownValue } from "../../core/json.js";
import { GRACE_MS, parseHookFlags } from "../hook/hook-flags.js";
import type { InstalledHook } from "../install/installed-hooks.js";
import { pluginCode } from "../install/plan-changes.js";
import { readConfig, type Settings } from "../install/settings-file.js";
import { configFiles } from "../install/settings-places.js";

const DEFAULT_TIMEOUT_MS: Record<Host, number> = {
  "claude-code": 600_000,
  codex: 600_000,
  gemini: 60_000,
  cursor: 30_000,
  opencode: Infinity,
};

/** Each completes "The hook …". Running `install` again fixes them all. */
export function entryFaults(host: Host, { entry, flags, partial }: InstalledHook): string[] {
  const waitMs = parseHookFlags(flags).wait ?? DIALECTS[host].defaultWaitMs;
  const { timeout } = entry;
  const timeoutMs = typeof timeout === "number" ? timeout * (host === "gemini" ? 1 : 1000) : DEFAULT_TIMEOUT_MS[host];
  return [
    partial && "has a matcher, so some calls pass it by",
    entry.async === true && "is async, so the host does not wait for it",
    timeoutMs <= waitMs + GRACE_MS && "times out before its wait is over, which lets a held call through",
    host === "claude-code" && entry.onFailure !== "block" && 'lacks "onFailure": "block"',
    host === "cursor" && entry.failClosed !== true && 'lacks "failClosed": true',
  ].filter((fault) => typeof fault === "string");
}

function switchIn(host: Host, settings: JsonObject): string | false {
  if (host === "claude-code") return settings.disableAllHooks === true && "disableAllHooks";
  if (host !== "gemini") return false;
  if (ownValue(settings.hooksConfig, "enabled") === false) return "hooksConfig.enabled";
  const disabled = [ownValue(settings.hooksConfig, "disabled")].flat();
  return disabled.some((name) => /^holdpoint( \(|$)/.test(String(name))) && "hooksConfig.disabled";
}

function turnsHooksOff(file: string): boolean {
  const { features } = readConfig(file);
  return ["hooks", "codex_hooks"].some((name) => ownValue(features, name) === false);
}

function pluginFaults(all: Settings[]): string[] {
  const changed = all.filter(({ text }) => text !== "" && text.slice(text.indexOf("\n") + 1) !== pluginCode());
  return [
    ...changed.map(({ file }) => `${file} is not this version's plugin. Run: holdpoint install opencode`),
    ...(/^(1|true)$/i.test(process.env.OPENCODE_PURE ?? "") ? ["OPENCODE_PURE switches the plugin off."] : []),
  ];
}

export function switchedOff(host: Host, project: string, all: Settings[]): string[] {
  if (host === "opencode") return pluginFaults(all);
  const configs = configFiles(host, project).filter(turnsHooksOff);
  return [
    ...configs.map((file) => `features.hooks in ${file} switches the hook off.`),
    ...all.flatMap(({ file, value }) => {
      const name = switchIn(host, value);
      return name ? [`${name} in ${file} switches the hook off.`] : [];
    }),
  ];
}
