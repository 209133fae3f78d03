import type { Host } from "../../adapters/hooks/hosts.js";
import { HoldpointError } from "../../core/errors.js";
import { serverAddress } from "../../core/server-url.js";
import { readPolicyFile } from "../../wiring/policy-file.js";
import { durationFlag, examples } from "../flags.js";
import { anchored, checkWait, type HookFlags } from "../hook/hook-flags.js";
import { type ChangeFlags, changeSettings, settingsCommand } from "../install/change-settings.js";
import { withHooks } from "../install/edit-hooks.js";
import { DEFAULT_WAIT_MS } from "../install/hook-command.js";
import { laxSyntaxWarning, readSettings } from "../install/settings-file.js";
import { projectSettings, userSettings } from "../install/settings-places.js";
import { serverUrl } from "../server-settings.js";

const NEXT_STEP: Record<Host, string> = {
  "claude-code": "Start a new Claude Code session.",
  codex: "Start Codex, and trust the hooks in /hooks: until then it skips them.",
  gemini: "Start a new Gemini CLI session. It runs a project's hooks only in a trusted folder.",
  cursor: "Cursor reloads the file by itself. It runs a project's hooks only in a trusted workspace.",
};

const NO_WINDOWS =
  "Windows is not supported: Holdpoint cannot read its paths, cmd or PowerShell, so rules would not hold. Nothing was installed. Run both the agent and Holdpoint in WSL.";

function cautions({ store, server }: HookFlags): string[] {
  const needed = (store || server ? [] : ["HOLDPOINT_STORE", "HOLDPOINT_HOME"]).filter((name) => process.env[name]);
  return [
    ...(server ? ["Start the agent with HOLDPOINT_KEY set. Without it, every call is denied."] : []),
    ...needed.map((name) => `${name} is set here. The agent must be started with it too.`),
    ...(/[\\/](_npx|dlx)[\\/]/.test(process.argv[1] ?? "")
      ? [
          "This copy of Holdpoint is in a cache, and every call will be denied once that is cleaned. Install it for good.",
        ]
      : []),
  ];
}

export const command = settingsCommand("install")
  .description("put Holdpoint in front of a coding agent's tools")
  .option(
    "--wait <duration>",
    "how long a call waits for an answer before the agent is told (default: 9m)",
    durationFlag,
  )
  .option("--policy <file>", "use this policy everywhere, not each project's holdpoint.yaml")
  .option("--store <location>", "use this store, whatever the agent's environment says")
  .addHelpText(
    "after",
    examples("holdpoint install claude-code", "holdpoint install codex --project --wait 30m --dry-run"),
  )
  .action(async (host: Host, given: ChangeFlags & HookFlags) => {
    if (process.platform === "win32") throw new HoldpointError("invalid_input", NO_WINDOWS);
    // Written down, since an agent that lost the variable would slip out from under the server's policy.
    const url = serverUrl(given);
    const flags = anchored({
      ...given,
      server: url && serverAddress(url),
      wait: checkWait(given.wait ?? DEFAULT_WAIT_MS),
    });
    if (flags.policy) readPolicyFile(flags.policy);
    if (/\/\/[^/]*:[^/]*@|password\s*=/i.test(flags.store ?? "")) {
      const message =
        "--store has a password, which the agent could read in its settings. Use PGPASSWORD or ~/.pgpass.";
      throw new HoldpointError("invalid_input", message);
    }
    const settings = readSettings(flags.project ? projectSettings(host, process.cwd())[0] : userSettings(host));
    await changeSettings([{ settings, text: withHooks(settings, host, flags) }], flags, (changed) => [
      changed ? `Installed. ${NEXT_STEP[host]}` : `Already installed in ${settings.file}.`,
      ...laxSyntaxWarning(host, settings),
      ...cautions(flags),
      "Check it with: holdpoint doctor. Answer its requests with: holdpoint inbox",
    ]);
  });
