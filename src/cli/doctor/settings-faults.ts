// What in a host's settings would let a call past the hook.
import { existsSync } from "node:fs";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { type JsonObject, ownValue } from "../../core/json.js";
import { readSettingsText } from "../../wiring/policy-file.js";
import { GRACE_MS, parseHookFlags } from "../hook/hook-flags.js";
import type { InstalledHook } from "../install/installed-hooks.js";
import type { Settings } from "../install/settings-file.js";
import { configFiles } from "../install/settings-places.js";

const DEFAULT_TIMEOUT_MS: Record<Host, number> = {
  "claude-code": 600_000,
  codex: 600_000,
  gemini: 60_000,
  cursor: 30_000,
};

/** Each completes "The hook …". Running `install` again mends them all. */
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
  return [ownValue(settings.hooksConfig, "disabled")].flat().includes("holdpoint") && "hooksConfig.disabled";
}

const CODEX_SWITCH = /^\s*(?:\[features\][^[]*?^\s*|features\.)(?:codex_)?hooks\s*=\s*false/m;

export function switchedOff(host: Host, project: string, all: Settings[]): string[] {
  const configs = configFiles(host, project).filter(
    (file) => existsSync(file) && CODEX_SWITCH.test(readSettingsText(file)),
  );
  return [
    ...configs.map((file) => `features.hooks in ${file} switches the hook off.`),
    ...all.flatMap(({ file, value }) => {
      const name = switchIn(host, value);
      return name ? [`${name} in ${file} switches the hook off.`] : [];
    }),
  ];
}
