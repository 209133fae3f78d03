import { Command, Option } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import type { Answer, RememberOptions } from "../../core/inbox.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { parseJsonText } from "../../schema/plain-json.js";
import { requestByPrefix } from "../by-prefix.js";
import { type DataFlags, durationFlag, examples, jsonOption, storeOption } from "../flags.js";
import { printDecided } from "../print.js";
import { withInbox } from "../with-inbox.js";

interface Flags extends DataFlags, Omit<RememberOptions, "match"> {
  args?: string;
  remember?: boolean;
  fingerprint?: string;
}

function parseEdit(text: string): Answer["args"] {
  try {
    return parseJsonText(text, DEFAULT_LIMITS) as Answer["args"];
  } catch (cause) {
    const hint = `Give all the arguments as one JSON object, as in --args '{"command":"ls"}'.`;
    throw new HoldpointError("invalid_edit", `--args: ${describeError(cause)} ${hint}`, { cause });
  }
}

function rememberOption(flags: string, description: string): Option {
  return new Option(flags, description).implies({ remember: true });
}

export const command = new Command("approve")
  .description("approve every call of a request")
  .argument("<id>", "the request's id, or its start")
  .option("--args <json>", "run these arguments in place of the agent's")
  .option("--remember", "always allow this exact call in this thread")
  .addOption(rememberOption("--pattern <pattern>", "remember one of the patterns that show offers"))
  .addOption(
    rememberOption("--scope <scope>", "remember it for the thread, or for the project (also called owner)").choices([
      "thread",
      "project",
      "owner",
    ]),
  )
  .addOption(rememberOption("--expires-in <duration>", "remember it only for this long").argParser(durationFlag))
  .option("--fingerprint <fingerprint>", "approve only if the request is still as show printed it")
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText(
    "after",
    examples(
      "holdpoint approve 3f2a",
      `holdpoint approve 3f2a --args '{"command":"touch b"}'`,
      "holdpoint approve 3f2a --remember --expires-in 8h",
    ),
  )
  .action((id: string, flags: Flags) =>
    withInbox(flags, async (inbox) => {
      const { fingerprint, pattern, scope, expiresIn } = flags;
      const args = flags.args === undefined ? undefined : parseEdit(flags.args);
      const remember = flags.remember && { pattern, scope, expiresIn };
      const request = await requestByPrefix(inbox, id);
      const decided = await inbox.approve(request.id, { by: terminalActor(), fingerprint, args, remember });
      await printDecided(flags.json, "Approved", decided);
    }),
  );
