import { Command } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import type { PauseScope } from "../../core/agent-pause.js";
import { visible } from "../../text/visible.js";
import { describePause, describeScope } from "../../wording/pauses.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData } from "../print.js";
import { withInbox } from "../with-inbox.js";

export const command: Command = new Command("pause")
  .description("keep agents' calls from starting, allowed or approved, until unpause")
  .option("--agent <name>", "only the agent or key of this name, and its sub-agents")
  .option("--owner <name>", "only this owner's agents")
  .option("--reason <text>", "what the model and the inbox are told")
  .option("--list", "only show the pauses that are in force")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint pause --reason 'refunds look wrong'", "holdpoint pause --agent support"))
  .action((flags: DataFlags & PauseScope & { reason?: string; list?: boolean }) =>
    withInbox(flags, async (inbox) => {
      const { agent, owner, reason } = flags;
      if (flags.list) {
        const pauses = await inbox.pauses();
        return printData(flags.json, pauses, () =>
          pauses[0] ? pauses.map(describePause).map(visible) : ["Nothing is paused."],
        );
      }
      const pause = await inbox.pause({ agent, owner }, { by: terminalActor(), reason });
      await printData(flags.json, pause, () => [
        visible(`Paused ${describeScope(pause)}. Calls that have started run on.`),
      ]);
    }),
  );
