import { Command } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import type { PauseScope } from "../../core/agent-pause.js";
import { visible } from "../../text/visible.js";
import { describePause, describeScope } from "../../wording/pauses.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData } from "../print.js";
import { withInbox } from "../with-inbox.js";

export const command: Command = new Command("unpause")
  .description("end a pause, so that the calls which wait for it start")
  .option("--agent <name>", "as it was given to pause")
  .option("--owner <name>", "as it was given to pause")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint unpause", "holdpoint unpause --agent support"))
  .action((flags: DataFlags & PauseScope) =>
    withInbox(flags, async (inbox) => {
      const { agent, owner } = flags;
      const existed = (await inbox.pauses()).some((each) => each.agent === agent && each.owner === owner);
      const remaining = await inbox.unpause({ agent, owner }, { by: terminalActor() });
      const lead = `${existed ? "Ended the" : "There was no"} pause of ${describeScope({ agent, owner })}.`;
      await printData(flags.json, remaining, () =>
        [lead, ...remaining.map((each) => `Still in force: ${describePause(each)}`)].map(visible),
      );
    }),
  );
