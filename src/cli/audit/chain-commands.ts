// holdpoint audit verify, checkpoint and export.
import { open } from "node:fs/promises";
import { Command } from "commander";
import { parseCheckpoints } from "../../audit/checkpoint.js";
import { exportLines, readExport } from "../../audit/export.js";
import { type Verification, verifyTrail } from "../../audit/verify.js";
import { HoldpointError } from "../../core/errors.js";
import type { Checkpoint } from "../../core/events.js";
import { readTrail } from "../../store/trail.js";
import { readSettingsText } from "../../wiring/policy-file.js";
import { EXIT } from "../failure.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { counted, print, printData } from "../print.js";
import { withAccess } from "../with-access.js";
import { withExistingStore } from "../with-store.js";

interface VerifyFlags extends DataFlags {
  checkpoint?: string;
  complete?: boolean;
}

function readCheckpoints(file: string): Checkpoint[] {
  try {
    return parseCheckpoints(readSettingsText(file), file);
  } catch (error) {
    throw new HoldpointError("invalid_input", (error as Error).message);
  }
}

async function* linesOf(path: string): AsyncGenerator<string> {
  const file = await open(path);
  // Windows PowerShell writes UTF-16 for `>`.
  const { buffer } = (await file.stat()).isFile() ? await file.read(Buffer.alloc(2), 0, 2, 0) : { buffer: undefined };
  yield* file.readLines({ encoding: buffer?.toString("hex") === "fffe" ? "utf16le" : "utf8" });
}

function summary({ fault, events, erased, migrated, unsealed, checkpoints, afterCheckpoint }: Verification): string[] {
  if (fault) return [`The audit trail does not verify. ${fault.message}`];
  const matched = checkpoints > 0 ? `, and matches ${counted(checkpoints, "checkpoint")}` : "";
  return [
    `The audit trail of ${counted(events, "event")} verifies${matched}.`,
    erased > 0 && `Pruned or erased, each with a record of it: ${erased}.`,
    migrated > 0 && `From format 1, sealed as they stood when the store was migrated: ${migrated}.`,
    unsealed > 0 && `Not sealed yet, so that a removal among them would not show: the newest ${unsealed}.`,
    afterCheckpoint && `Newer than the checkpoint: ${afterCheckpoint.events}, from event ${afterCheckpoint.from}.`,
    afterCheckpoint?.erased && `Pruned or erased since the checkpoint: ${afterCheckpoint.erased}.`,
    checkpoints === 0 && "Without --checkpoint, a chain that was rebuilt or cut short would verify too.",
  ].filter((line) => typeof line === "string");
}

const verify = new Command("verify")
  .description("check that no event was changed, removed or moved; exit 1 names the first that was")
  .argument("[export]", "check this file from audit export, not the store")
  .option("--checkpoint <file>", "also check against the checkpoints in this file")
  .option("--complete", "the trail must end at the newest checkpoint")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint audit verify --checkpoint checkpoints.jsonl"))
  .action(async (file: string | undefined, _: unknown, command: Command) => {
    const flags = command.optsWithGlobals<VerifyFlags>();
    const { checkpoint, complete } = flags;
    if (complete && checkpoint === undefined) command.error("--complete needs --checkpoint");
    const expected = { checkpoints: checkpoint === undefined ? [] : readCheckpoints(checkpoint), complete };
    const found = await (file === undefined
      ? withExistingStore(flags, (store) => verifyTrail(readTrail(store), expected))
      : verifyTrail(readExport(linesOf(file), file), expected));
    if (found.fault) process.exitCode = EXIT.failed;
    await printData(flags.json, found, () => summary(found));
  });

const checkpoint = new Command("checkpoint")
  .description("print one line that stands for the trail so far; keep it where the store's owner cannot change it")
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint audit checkpoint >> checkpoints.jsonl"))
  .action((_: unknown, command: Command) =>
    withAccess(
      command.optsWithGlobals(),
      async (access) => print(JSON.stringify(await access.checkpoint())),
      withExistingStore,
    ),
  );

const exportTrail = new Command("export")
  .description("print the whole trail with its chain, for audit verify to check without the store")
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint audit export > trail.jsonl"))
  .action((_: unknown, command: Command) =>
    withExistingStore(command.optsWithGlobals(), async (store) => {
      for await (const lines of exportLines(readTrail(store))) await print(...lines);
    }),
  );

export const CHAIN_COMMANDS: Command[] = [verify, checkpoint, exportTrail];
