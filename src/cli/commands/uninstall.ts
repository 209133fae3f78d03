import type { Host } from "../../adapters/hooks/hosts.js";
import { examples } from "../flags.js";
import { type ChangeFlags, changeSettings, settingsCommand } from "../install/change-settings.js";
import { isInstalled } from "../install/installed-hooks.js";
import { planUninstall } from "../install/plan-changes.js";
import { projectSettings, userSettings } from "../install/settings-places.js";

export const command = settingsCommand("uninstall")
  .description("take Holdpoint out of a coding agent's settings")
  .addHelpText("after", examples("holdpoint uninstall claude-code", "holdpoint uninstall cursor --project"))
  .action(async (host: Host, flags: ChangeFlags) => {
    const files = flags.project ? projectSettings(host, process.cwd()) : [userSettings(host)];
    const changes = planUninstall(host, files, flags.project);
    const other = flags.project ? "your own settings: run this without" : "this folder's settings: run this with";
    await changeSettings(changes, flags, (changed) => [
      changed ? "Uninstalled." : `Holdpoint is not in ${files.join(" or ")}.`,
      ...(isInstalled(host, process.cwd()) ? [`It is still in ${other} --project.`] : []),
    ]);
  });
