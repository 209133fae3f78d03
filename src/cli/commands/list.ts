import { Command } from "commander";
import { shortId } from "../../core/ids.js";
import type { ApprovalRequest } from "../../core/request.js";
import { countFlag, type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { age, printData, summarise, table } from "../print.js";
import { withInbox } from "../with-inbox.js";

const HISTORY_LIMIT = 50;

function rowOf({ id, createdAt, status, owner, agents, calls }: ApprovalRequest): string[] {
  return [shortId(id), age(createdAt), status, [owner, ...agents].join(" > "), calls.map(summarise).join("; ")];
}

export const command = new Command("list")
  .description("list the open requests, oldest first")
  .option("--all", "list closed ones too, newest first")
  .option("--limit <n>", `list at most this many (with --all, ${HISTORY_LIMIT} by default)`, countFlag)
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText("after", examples("holdpoint list", "holdpoint list --all --limit 10", "holdpoint list --json"))
  .action((flags: DataFlags & { all?: boolean; limit?: number }) =>
    withInbox(flags, async (inbox) => {
      const { all, limit } = flags;
      const requests = await inbox.list(all ? { status: "all", limit: limit ?? HISTORY_LIMIT } : { limit });
      await printData(flags.json, requests, () =>
        requests.length > 0
          ? table(["ID", "AGE", "STATUS", "FROM", "CALLS"], requests.map(rowOf))
          : ["Nothing is waiting."],
      );
    }),
  );
