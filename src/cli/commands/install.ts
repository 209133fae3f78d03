import { Option } from "commander";
import type { Host } from "../../adapters/hooks/hosts.js";
import { durationFlag, examples } from "../flags.js";
import { ANSWER_PLACES, type HookFlags } from "../hook/hook-flags.js";
import { type ChangeFlags, changeSettings, settingsCommand } from "../install/change-settings.js";
import { ASKING_HERE, cautions, NEXT_STEP } from "../install/next-steps.js";
import { flagsToInstall, planInstall } from "../install/plan-changes.js";
import { laxSyntaxWarning } from "../install/settings-file.js";

const FILES = `
It changes this file, or with --project the second. Comments, line ends, links and permissions stay.
  claude-code  ~/.claude/settings.json (CLAUDE_CONFIG_DIR), .claude/settings.local.json
  codex        ~/.codex/hooks.json (CODEX_HOME), .codex/hooks.json
  gemini       ~/.gemini/settings.json (GEMINI_CLI_HOME) with an extension, .gemini/settings.json
  cursor       ~/.cursor/hooks.json, .cursor/hooks.json
  opencode     ~/.config/opencode/plugins/holdpoint.js (XDG_CONFIG_HOME), .opencode/plugins/holdpoint.js`;

export const command = settingsCommand("install")
  .description("put Holdpoint in front of a coding agent's tools")
  .addOption(
    new Option("--answer <place>", "here: an ordinary ask goes to the agent's own prompt (default: inbox)").choices(
      ANSWER_PLACES,
    ),
  )
  .option(
    "--wait <duration>",
    "how long a call waits for an answer before the agent is told (default: 9m)",
    durationFlag,
  )
  .option("--policy <file>", "use this policy everywhere, not each project's holdpoint.yaml")
  .option("--store <location>", "use this store, whatever the agent's environment says")
  .addHelpText("after", FILES)
  .addHelpText(
    "after",
    examples("holdpoint install claude-code --answer here", "holdpoint install codex --project --wait 30m --dry-run"),
  )
  .action(async (host: Host, given: ChangeFlags & HookFlags) => {
    const flags = flagsToInstall(given);
    const changes = planInstall(host, flags);
    const [{ settings }] = changes;
    await changeSettings(changes, flags, (changed) => [
      changed ? `Installed. ${NEXT_STEP[host]}` : `Already installed in ${settings.file}.`,
      ...laxSyntaxWarning(host, settings),
      ...cautions(flags),
      flags.answer === "here" ? ASKING_HERE[host] : "Answer its requests with: holdpoint inbox",
      "Check it with: holdpoint doctor",
    ]);
  });
