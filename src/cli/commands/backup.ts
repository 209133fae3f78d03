import { Command } from "commander";
import { visible } from "../../text/visible.js";
import { backUp } from "../../wiring/backup.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData } from "../print.js";
import { requireOwnStore } from "../with-store.js";

const RESTORING = `
To restore, stop all that uses the store, delete its -wal and -shm files, and copy the backup over it.
In the backup, calls that were approved but had not run wait for approval again.`;

export const command: Command = new Command("backup")
  .description("copy a SQLite store to a new file, even while it is in use")
  .argument("<file>", "where to write the copy")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", RESTORING)
  .addHelpText("after", examples("holdpoint backup backups/holdpoint-$(date +%F).db"))
  .action(async (given: string, flags: DataFlags) => {
    requireOwnStore(flags);
    const file = await backUp(flags.store, given);
    await printData(flags.json, { file }, () => [visible(`Wrote ${file}`)]);
  });
