import { Argument, Command } from "commander";
import { HOSTS } from "../../adapters/hooks/hosts.js";
import { examples, storeOption } from "../flags.js";

const USE = `
The agent runs this, with a tool call as JSON on standard input. Set it up with: holdpoint install HOST
Whatever goes wrong, the answer is a denial.`;

/** Only its help. main.ts starts the hook itself, without commander. */
export const command: Command = new Command("hook")
  .description("answer a coding agent's hook")
  .addArgument(new Argument("<host>", "the coding agent").choices(HOSTS))
  .option("--wait <duration>", "how long to wait for an answer (default: 9m; 45s for gemini, 15s for cursor)")
  .option("--answer <place>", "here: an ordinary ask goes to the host's own prompt (default: inbox)")
  .option("--policy <file>", "use this policy, not the project's holdpoint.yaml")
  .option("--server <url>", "use this server, with the key in HOLDPOINT_KEY (default: HOLDPOINT_URL)")
  .addOption(storeOption())
  .addHelpText("after", USE)
  .addHelpText("after", examples("holdpoint hook claude-code --wait 5m < call.json"))
  .action(() => command.error("hook must be the first argument"));
