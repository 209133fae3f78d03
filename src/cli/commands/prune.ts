import { Command } from "commander";
import { cleanUpOutbox } from "../../delivery/clean-up.js";
import { type Pruned, prune } from "../../ledger/upkeep/prune.js";
import { osUser } from "../../runtime/process.js";
import { type DataFlags, durationFlag, examples, jsonOption, storeOption } from "../flags.js";
import { counted, printData } from "../print.js";
import { withStore } from "../with-store.js";

const REPLAY = `
A pruned round can no longer be replayed or resumed. Its key stays taken, so a replay is refused and
nothing runs again. Rounds that wait, run or have an unknown outcome are kept, as are grants.`;

function summary({ rounds, events, kept }: Pruned, audit: boolean | undefined): string[] {
  const pruned = `Pruned ${counted(rounds, "finished round")}${audit ? ` and ${counted(events, "audit event")}` : ""}.`;
  return [kept > 0 ? `${pruned} Kept ${counted(kept, "unfinished round")}.` : pruned];
}

export const command: Command = new Command("prune")
  .description("erase old, finished rounds with their arguments and results")
  .requiredOption("--older-than <duration>", "only those that have not changed for this long", durationFlag)
  .option("--audit", "erase the audit trail of that age too, except that of rounds that are kept")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", REPLAY)
  .addHelpText("after", examples("holdpoint prune --older-than 30d", "holdpoint prune --older-than 365d --audit"))
  .action((flags: DataFlags & { olderThan: number; audit?: boolean }) =>
    withStore(flags, async (store) => {
      const { olderThan, audit, json } = flags;
      const pruned = await prune(store, { olderThanMs: olderThan, audit, by: `cli:${osUser()}` });
      await cleanUpOutbox(store);
      await printData(json, pruned, () => summary(pruned, audit));
    }),
  );
