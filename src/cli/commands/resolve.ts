import { Argument, Command } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import { shortId } from "../../core/ids.js";
import type { Resolution, UnknownCall } from "../../core/inbox.js";
import { visible } from "../../text/visible.js";
import { byPrefix } from "../by-prefix.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData, summarise, table } from "../print.js";
import { withInbox } from "../with-inbox.js";

const OUTCOMES: Record<Resolution["outcome"], string> = {
  happened: "Recorded that it happened",
  absent: "Recorded that it did not happen",
  retry: "It will run again when its agent resumes",
};

function listing(calls: UnknownCall[]): string[] {
  if (calls.length === 0) return ["No call has an unknown outcome."];
  return table(
    ["ID", "FROM", "CALL"],
    calls.map((call) => [shortId(call.id), call.owner, summarise(call)]),
  );
}

export const command: Command = new Command("resolve")
  .description("list the calls whose outcome is unknown, or say how one ended")
  .argument("[id]", "the call's id, or its start")
  .addArgument(new Argument("[outcome]", "it happened, it did not, or run it again").choices(Object.keys(OUTCOMES)))
  .option("--reason <text>", "how you know")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText(
    "after",
    examples("holdpoint resolve", 'holdpoint resolve 9c41 happened --reason "It is in the bank statement."'),
  )
  .action(
    (id: string | undefined, outcome: Resolution["outcome"] | undefined, flags: DataFlags & { reason?: string }) => {
      if (id !== undefined && !outcome) command.error("say how it ended: happened, absent or retry");
      return withInbox(flags, async (inbox) => {
        const calls = await inbox.unknown();
        if (id === undefined || !outcome) return printData(flags.json, calls, () => listing(calls));
        const { id: call, attempt } = byPrefix(calls, id, "unknown call", "holdpoint resolve");
        const card = await inbox.resolve(call, { by: terminalActor(), outcome, attempt, reason: flags.reason });
        const said = card.status === "waiting" ? "It needs more approvals before it runs again" : OUTCOMES[outcome];
        await printData(flags.json, card, () => [visible(`${said}: ${summarise(card)}`)]);
      });
    },
  );
