import { Command } from "commander";
import { shortId, shortRoundId } from "../../core/ids.js";
import type { Erased } from "../../core/ledger.js";
import { requireName } from "../../core/names.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { counted, printData } from "../print.js";
import { withAccess } from "../with-access.js";
import { withExistingStore } from "../with-store.js";

const NOTES = `
Calls that wait are cancelled. While one is running or unknown, the erasure is refused. It cannot be undone.
Their account and keys stay, as do a pause on them and their decisions on other owners' calls.`;

function summary({ erasure, threads, rounds, events, cancelled }: Erased): string[] {
  if (threads + events === 0) return ["The store holds nothing of this owner. Names are compared exactly."];
  const erased = `${counted(threads, "thread")}, ${counted(rounds, "round")} and ${counted(events, "audit event")}`;
  return [
    ...cancelled.map(({ round, request }) =>
      request ? `Cancelled request ${shortId(request)}.` : `Cancelled round ${shortRoundId(round)}.`,
    ),
    `Erased ${erased}. The audit trail records this as erasure ${erasure}, without the owner's name.`,
  ];
}

export const command: Command = new Command("erase")
  .description("erase one owner's arguments, results, messages and audit events")
  .requiredOption("--owner <name>", "whom the calls were made for")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", NOTES)
  .addHelpText("after", examples("holdpoint erase --owner ana"))
  .action((flags: DataFlags & { owner: string }) =>
    withAccess(
      flags,
      async (access) => {
        const erased = await access.erase(requireName(flags.owner, "--owner"));
        await printData(flags.json, erased, () => summary(erased));
      },
      withExistingStore,
    ),
  );
