import { Command, Option } from "commander";
import { type Style, styleFor } from "../../approvers/terminal/style.js";
import type { AuditEvent, EventQuery } from "../../core/events.js";
import { shortRoundId } from "../../core/ids.js";
import type { Inbox } from "../../core/inbox.js";
import { inertJson, visible } from "../../core/visible.js";
import { requestByPrefix } from "../by-prefix.js";
import { describeEvent } from "../describe-event.js";
import { countFlag, type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { print } from "../print.js";
import { withInbox } from "../with-inbox.js";

const PAGE = 200;

interface Flags extends DataFlags {
  jsonl?: boolean;
  last?: number;
  thread?: string;
}

async function* eventsOf(inbox: Inbox, { last, ...filter }: EventQuery): AsyncGenerator<AuditEvent> {
  if (last !== undefined) return yield* await inbox.events({ ...filter, last });
  for (let after: string | undefined; ; ) {
    const page = await inbox.events({ ...filter, after, limit: PAGE });
    yield* page;
    if (page.length < PAGE) return;
    after = page.at(-1)?.cursor;
  }
}

function lineOf(event: AuditEvent, style: Style): string {
  const time = new Date(event.at);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace("T", " ");
  const round = "round" in event ? shortRoundId(event.round) : "-".padEnd(8);
  return `${style.dim(`${local}  ${round}`)}  ${visible(describeEvent(event))}`;
}

async function printEvents(events: AsyncGenerator<AuditEvent>, { json, jsonl }: Flags): Promise<void> {
  const style = styleFor(process.stdout);
  let count = 0;
  for await (const event of events) {
    if (json) await print(`${count === 0 ? "[" : ","}${inertJson(event)}`);
    else await print(jsonl ? inertJson(event) : lineOf(event, style));
    count += 1;
  }
  if (json) await print(count === 0 ? "[]" : "]");
  else if (count === 0 && !jsonl) await print("Nothing has happened yet.");
}

export const command = new Command("audit")
  .description("print the audit trail, oldest first: local time, round, what happened")
  .argument("[id]", "only this request's round")
  .option("--last <n>", "only the newest events", countFlag)
  .option("--thread <name>", "only this thread's")
  .addOption(new Option("--jsonl", "print one JSON object a line").conflicts("json"))
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText(
    "after",
    examples("holdpoint audit --last 20", "holdpoint audit 3f2a", "holdpoint audit --jsonl > audit.jsonl"),
  )
  .action((id: string | undefined, flags: Flags) =>
    withInbox(flags, async (inbox) => {
      const round = id === undefined ? undefined : (await requestByPrefix(inbox, id)).round;
      await printEvents(eventsOf(inbox, { round, last: flags.last, thread: flags.thread }), flags);
    }),
  );
