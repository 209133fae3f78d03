import { Command } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import type { PauseScope } from "../../core/agent-pause.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { counted, printData } from "../print.js";
import { withInbox } from "../with-inbox.js";

export const command: Command = new Command("withdraw")
  .description("cancel all the open requests of an agent, a key or an owner")
  .option("--agent <name>", "those of this agent and its sub-agents")
  .option("--key <name>", "those that came through the server's key of this name")
  .option("--owner <name>", "those of this owner")
  .option("--reason <text>", "what the model is told")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint withdraw --agent support --reason 'it is in a loop'"))
  .action((flags: DataFlags & PauseScope & { key?: string; reason?: string }) => {
    const { agent, key, owner, reason } = flags;
    if ((agent ?? key ?? owner) === undefined) command.error("give --agent, --key or --owner");
    return withInbox(flags, async (inbox) => {
      const requests = await inbox.withdraw({ agent, key, owner }, { by: terminalActor(), reason });
      await printData(flags.json, requests, () => [`Withdrew ${counted(requests.length, "request")}.`]);
    });
  });
