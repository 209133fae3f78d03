import { Command } from "commander";
import { terminalActor } from "../approvers/terminal/terminal-approver.js";
import { requestByPrefix } from "./by-prefix.js";
import { type DataFlags, examples, jsonOption, storeOption } from "./flags.js";
import { printDecided } from "./print.js";
import { withInbox } from "./with-inbox.js";

/** `deny` and `abort` differ only in what they ask of the inbox. */
export function refusingCommand(
  name: "deny" | "abort",
  words: { description: string; done: string; reason: string },
): Command {
  return new Command(name)
    .description(words.description)
    .argument("<id>", "the request's id, or its start")
    .option("--reason <text>", "what to tell the agent")
    .addOption(jsonOption())
    .addOption(storeOption())
    .addHelpText("after", examples(`holdpoint ${name} 3f2a`, `holdpoint ${name} 3f2a --reason "${words.reason}"`))
    .action((id: string, flags: DataFlags & { reason?: string }) =>
      withInbox(flags, async (inbox) => {
        const request = await requestByPrefix(inbox, id);
        await printDecided(
          flags.json,
          words.done,
          await inbox[name](request.id, { by: terminalActor(), reason: flags.reason }),
        );
      }),
    );
}
