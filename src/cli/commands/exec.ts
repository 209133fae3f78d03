import { Command, Option } from "commander";
import { exitCodeOf } from "../exec/child.js";
import { commandLine } from "../exec/command-line.js";
import { type ExecFlags, holdAndRun } from "../exec/hold-and-run.js";
import { durationFlag, examples, storeOption } from "../flags.js";

const EXIT_CODES = `
Exits with the command's own code; or 75 if it is still waiting, 77 if it was not run, and 76 if an
earlier run of it was interrupted. Run the same line again to take up a request that is still open.`;

/** A shell stops its script only if its child died of the signal. The others would dump core or start a debugger. */
const PASSED_ON: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];

export const command: Command = new Command("exec")
  .description("hold a command until it is approved, then run it")
  .usage("[options] -- <command...>")
  .argument("<command...>", "a program and its arguments, or one quoted shell line")
  .option("--wait <duration>", "stop waiting after this long (default: no limit)", durationFlag)
  .option("--key <key>", "run at most once for this key in this folder")
  .option("--policy <file>", "use this policy, not the nearest holdpoint.yaml")
  .option("--sandbox", "run it confined: no network, and writes only in the workspace")
  .addOption(new Option("--network", "ask for the network inside the sandbox").implies({ sandbox: true }))
  .addOption(storeOption())
  .passThroughOptions()
  .addHelpText("after", EXIT_CODES)
  .addHelpText(
    "after",
    examples(
      "holdpoint exec -- ./deploy.sh prod",
      "holdpoint exec --wait 10m --key release-42 -- npm publish",
      "holdpoint exec --sandbox -- npm test",
      "holdpoint exec -- 'make && make install'",
    ),
  )
  .action(async (words: string[], flags: ExecFlags) => {
    const line = commandLine(words);
    if (line.trim() === "") command.error("the command is empty");
    const exit = await holdAndRun(line, flags);
    process.exitCode = exitCodeOf(exit);
    if (typeof exit === "string" && PASSED_ON.includes(exit)) process.kill(process.pid, exit);
  });
