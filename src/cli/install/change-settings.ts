// What `install` and `uninstall` share.
import { Argument, Command } from "commander";
import { createPatch } from "diff";
import { HOSTS } from "../../adapters/hooks/hosts.js";
import { styleFor } from "../../approvers/terminal/style.js";
import { visible } from "../../text/visible.js";
import { jsonOption } from "../flags.js";
import { printData } from "../print.js";
import { removeOurFile, type Settings, writeSettings } from "./settings-file.js";

export interface ChangeFlags {
  project?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export interface Change {
  settings: Settings;
  text: string;
  /** All of the file is Holdpoint's, so without a text it is removed. */
  isOurFile?: boolean;
}

const SHOWN_OF_OUR_FILE = 6;

export function settingsCommand(name: string): Command {
  return new Command(name)
    .addArgument(new Argument("<host>", "the coding agent").choices(HOSTS))
    .option("--project", "change this folder's settings, not your own")
    .option("--dry-run", "show the change, and do not make it")
    .addOption(jsonOption());
}

/** No unchanged lines: settings hold tokens. */
function diffOf({ settings, text, isOurFile }: Change): string[] {
  const [before = "", after = ""] = [settings.text, text].map((each) => each.replace(/\r\n?/g, "\n"));
  const lines = createPatch("", before, after, "", "", { context: 0 }).trimEnd().split("\n");
  const diff = lines.slice(lines.findIndex((line) => line.startsWith("@@"))).filter((line) => /^[-+@]/.test(line));
  const more = diff.length - SHOWN_OF_OUR_FILE;
  return isOurFile && more > 0 ? [...diff.slice(0, SHOWN_OF_OUR_FILE), `@@ and ${more} more lines @@`] : diff;
}

export function realChanges(planned: Change[]): Change[] {
  return planned.filter(({ settings, text }) => text !== settings.text);
}

export function writeChanges(changes: Change[]): void {
  for (const { settings, text, isOurFile } of changes) {
    if (isOurFile && text === "") removeOurFile(settings.file);
    else writeSettings(settings, text);
  }
}

export function linesOf(changes: Change[]): string[] {
  const style = styleFor(process.stdout);
  return changes.flatMap((change) => [
    style.bold(visible(change.settings.file)),
    ...diffOf(change).map((line) => (line.startsWith("@") ? style.dim(line) : visible(line.replaceAll("\t", "  ")))),
    "",
  ]);
}

/** Makes the changes, and shows them. `closing` is told whether there were any. */
export async function changeSettings(
  planned: Change[],
  flags: ChangeFlags,
  closing: (changed: boolean) => string[],
): Promise<void> {
  const changes = realChanges(planned);
  if (!flags.dryRun) writeChanges(changes);
  const shown = changes.map((change) => ({ file: change.settings.file, diff: diffOf(change) }));
  const notes = flags.dryRun && shown.length > 0 ? ["Nothing was written."] : closing(shown.length > 0);
  await printData(flags.json, { changes: shown, written: shown.length > 0 && !flags.dryRun, notes }, () => [
    ...linesOf(changes),
    ...notes.map(visible),
  ]);
}
