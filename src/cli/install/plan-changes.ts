// The files that installing or uninstalling would change, and what they would hold.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DIALECTS, type Host } from "../../adapters/hooks/hosts.js";
import { HoldpointError } from "../../core/errors.js";
import { serverAddress } from "../../schema/urls.js";
import { readPolicyFile } from "../../wiring/policy-file.js";
import { anchored, checkWait, type HookFlags } from "../hook/hook-flags.js";
import { serverUrl } from "../remote-server.js";
import type { Change } from "./change-settings.js";
import { withHooks, withoutHooks } from "./edit-hooks.js";
import { hasOldClaudeCode } from "./find-hosts.js";
import { DEFAULT_WAIT_MS, eventsFor, hookEntry } from "./hook-command.js";
import { PLUGIN_HEADER, readSettings, type Settings } from "./settings-file.js";
import { geminiExtension, projectSettings, userSettings } from "./settings-places.js";

const NO_WINDOWS =
  "Windows is not supported: Holdpoint cannot read its paths, cmd or PowerShell, so rules would not hold. Nothing was installed. Run both the agent and Holdpoint in WSL.";
const EXTENSION = { name: "holdpoint", version: "1.0.0", description: "Holdpoint's hooks, for untrusted folders too" };

/** The flags as they go on the hook's command line. */
export function flagsToInstall<Given extends HookFlags>(given: Given): Given {
  if (process.platform === "win32") throw new HoldpointError("invalid_input", NO_WINDOWS);
  // Written down, since an agent that lost the variable would slip out from under the server's policy.
  const url = serverUrl(given);
  const wait = checkWait(given.wait ?? DEFAULT_WAIT_MS);
  const flags = anchored({ ...given, server: url && serverAddress(url), wait });
  if (flags.policy) readPolicyFile(flags.policy);
  if (/\/\/[^/]*:[^/]*@|password\s*=/i.test(flags.store ?? "")) {
    const message = "--store has a password, which the agent could read in its settings. Use PGPASSWORD or ~/.pgpass.";
    throw new HoldpointError("invalid_input", message);
  }
  return flags;
}

export function pluginCode(): string {
  const code = readFileSync(new URL("../../adapters/hooks/opencode-plugin.js", import.meta.url), "utf8");
  return code.replace(/^\/\/# sourceMappingURL.*/m, "");
}

function pluginFor(settings: Settings, flags: HookFlags): Change {
  const hooks = Object.fromEntries(
    eventsFor("opencode", flags).map((event) => [event, [hookEntry("opencode", event, flags)]]),
  );
  return { settings, text: `${PLUGIN_HEADER}${JSON.stringify({ hooks })};\n${pluginCode()}`, isOurFile: true };
}

/** In a folder that is not trusted, Gemini drops even the user's hooks, but not an extension's. It runs equal ones once. */
function extensionFiles(flags: HookFlags | undefined): Change[] {
  const { folder, hooks } = geminiExtension();
  const manifest = readSettings(join(folder, "gemini-extension.json"));
  const settings = readSettings(hooks);
  return [
    { settings, text: flags ? withHooks({ ...settings, text: "" }, "gemini", flags) : "", isOurFile: true },
    { settings: manifest, text: flags ? `${JSON.stringify(EXTENSION)}\n` : "", isOurFile: true },
  ];
}

/** The first is the host's own settings. */
export function planInstall(host: Host, flags: HookFlags & { project?: boolean }): [Change, ...Change[]] {
  const settings = readSettings(flags.project ? projectSettings(host, process.cwd())[0] : userSettings(host));
  if (host === "opencode") return [pluginFor(settings, flags)];
  const unknown = host === "claude-code" && hasOldClaudeCode() ? DIALECTS[host].events.inline : undefined;
  const events = eventsFor(host, flags).filter((event) => event !== unknown);
  const own = { settings, text: withHooks(settings, host, flags, events) };
  return host === "gemini" && !flags.project ? [own, ...extensionFiles(flags)] : [own];
}

export function planUninstall(host: Host, files: string[], project: boolean | undefined): Change[] {
  const own = files
    .map(readSettings)
    .map((settings) =>
      host === "opencode" ? { settings, text: "", isOurFile: true } : { settings, text: withoutHooks(settings, host) },
    );
  return host === "gemini" && !project ? [...own, ...extensionFiles(undefined)] : own;
}
