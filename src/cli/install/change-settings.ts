// What `install` and `uninstall` share.
import { Argument, Command } from "commander";
import { createPatch } from "diff";
import { HOSTS } from "../../adapters/hooks/hosts.js";
import { styleFor } from "../../approvers/terminal/style.js";
import { visible } from "../../core/visible.js";
import { jsonOption } from "../flags.js";
import { printData } from "../print.js";
import { type Settings, writeSettings } from "./settings-file.js";

export interface ChangeFlags {
  project?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

interface Change {
  settings: Settings;
  text: string;
}

export function settingsCommand(name: string): Command {
  return new Command(name)
    .addArgument(new Argument("<host>", "the coding agent").choices(HOSTS))
    .option("--project", "change this folder's settings, not your own")
    .option("--dry-run", "show the change, and do not make it")
    .addOption(jsonOption());
}

/** No unchanged lines: settings hold tokens. */
function diffOf({ settings, text }: Change): string[] {
  const [before = "", after = ""] = [settings.text, text].map((each) => each.replace(/\r\n?/g, "\n"));
  const lines = createPatch("", before, after, "", "", { context: 0 }).trimEnd().split("\n");
  return lines.slice(lines.findIndex((line) => line.startsWith("@@"))).filter((line) => /^[-+@]/.test(line));
}

/** Makes the changes, and shows them. `closing` is told whether there were any. */
export async function changeSettings(
  planned: Change[],
  flags: ChangeFlags,
  closing: (changed: boolean) => string[],
): Promise<void> {
  const changes = planned.filter(({ settings, text }) => text !== settings.text);
  if (!flags.dryRun) for (const { settings, text } of changes) writeSettings(settings, text);
  const shown = changes.map((change) => ({ file: change.settings.file, diff: diffOf(change) }));
  const notes = flags.dryRun && shown.length > 0 ? ["Nothing was written."] : closing(shown.length > 0);
  const style = styleFor(process.stdout);
  const inert = (line: string): string => visible(line.replaceAll("\t", "  "));
  await printData(flags.json, { changes: shown, written: shown.length > 0 && !flags.dryRun, notes }, () => [
    ...shown.flatMap(({ file, diff }) => [
      style.bold(visible(file)),
      ...diff.map((line) => (line.startsWith("@") ? style.dim(line) : inert(line))),
      "",
    ]),
    ...notes.map(visible),
  ]);
}
