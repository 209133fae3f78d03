import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { importClaudeSettings } from "../../policy/import-claude.js";
import { readSettingsText } from "../../wiring/policy-file.js";
import { printNotice } from "../failure.js";
import { examples, jsonOption } from "../flags.js";
import { printData } from "../print.js";

export const importSettings = new Command("import")
  .description("print a policy made from a Claude Code settings file")
  .argument("<file>", "the settings file")
  .addOption(jsonOption())
  .addHelpText("after", examples("holdpoint policy import .claude/settings.json > holdpoint.yaml"))
  .action(async (file: string, flags: { json?: boolean }) => {
    // In the user's own settings, a path with one `/` starts from their folder, not from a project.
    const project = dirname(resolve(file)) === join(homedir(), ".claude") ? "~/.claude" : ".";
    const imported = await importClaudeSettings(file, readSettingsText(file), project);
    await printData(flags.json, imported, () => [imported.text.trimEnd()]);
    for (const note of flags.json ? [] : imported.notes) printNotice(note);
  });
