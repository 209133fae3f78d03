import { Command, InvalidArgumentError, Option } from "commander";
import { type Style, styleFor } from "../../approvers/terminal/style.js";
import { CSV_HEAD, eventAsCsv } from "../../audit/csv.js";
import type { AuditEvent, EventQuery } from "../../core/events.js";
import { shortRoundId } from "../../core/ids.js";
import type { Inbox } from "../../core/inbox.js";
import { isoTime, parseDuration } from "../../text/duration.js";
import { parseTime, TIME_RULE } from "../../text/time.js";
import { inertJson, visible } from "../../text/visible.js";
import { CHAIN_COMMANDS } from "../audit/chain-commands.js";
import { requestByPrefix } from "../by-prefix.js";
import { describeEvent } from "../describe-event.js";
import { countFlag, type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { print, write } from "../print.js";
import { withInbox } from "../with-inbox.js";

const PAGE = 200;

interface Flags extends DataFlags, Pick<EventQuery, "last" | "owner" | "thread" | "since" | "until"> {
  jsonl?: boolean;
  csv?: boolean;
}

/** In local time, as the trail is printed. A duration means that long ago. */
function timeFlag(text: string, end: boolean): string {
  const agoMs = parseDuration(text);
  const time = agoMs === undefined ? parseTime(text, { end, local: true }) : Date.now() - agoMs;
  if (time === undefined) throw new InvalidArgumentError(`Write ${TIME_RULE}, or an age, such as 7d.`);
  return isoTime(time);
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

async function printEvents(
  events: AsyncGenerator<AuditEvent>,
  { json, jsonl, csv, since, until, owner }: Flags,
): Promise<void> {
  if (csv) {
    await write(CSV_HEAD);
    for await (const event of events) await write(eventAsCsv(event));
    return;
  }
  const style = styleFor(process.stdout);
  let count = 0;
  for await (const event of events) {
    if (json) await print(`${count === 0 ? "[" : ","}${inertJson(event)}`);
    else await print(jsonl ? inertJson(event) : lineOf(event, style));
    count += 1;
  }
  if (json) await print(count === 0 ? "[]" : "]");
  else if (count === 0 && !jsonl)
    await print(since || until || owner ? "No event matches." : "Nothing has happened yet.");
}

export const command = new Command("audit")
  .description("print the audit trail, oldest first: local time, round, what happened")
  .argument("[id]", "only this request's round")
  .option("--last <n>", "only the newest events", countFlag)
  .option("--thread <name>", "only this thread's")
  .option("--owner <name>", "only this owner's")
  .option("--since <time>", "from this date, time or age on", (text) => timeFlag(text, false))
  .option("--until <time>", "up to this time or age, or to the end of this local date", (text) => timeFlag(text, true))
  .addOption(new Option("--csv", "print CSV, for a spreadsheet").conflicts(["json", "jsonl"]))
  .addOption(new Option("--jsonl", "print one JSON object a line").conflicts("json"))
  .addOption(jsonOption())
  .addOption(storeOption())
  .addHelpText(
    "after",
    examples(
      "holdpoint audit --last 20",
      "holdpoint audit 3f2a",
      "holdpoint audit --since 2026-01-01 --until 2026-03-31 --csv > audit.csv",
    ),
  )
  .action((id: string | undefined, flags: Flags) =>
    withInbox(flags, async (inbox) => {
      const round = id === undefined ? undefined : (await requestByPrefix(inbox, id)).round;
      const { last, owner, thread, since, until } = flags;
      await printEvents(eventsOf(inbox, { round, last, owner, thread, since, until, system: true }), flags);
    }),
  );

for (const each of CHAIN_COMMANDS) command.addCommand(each);

// These would be taken and have no effect, and somebody would hand over more of the trail than they meant to.
command.hook("preAction", (_, chosen) => {
  const stray = chosen !== command && Object.keys(command.opts()).find((name) => name !== "store" && name !== "json");
  if (stray) chosen.error(`--${stray} does not go with ${chosen.name()}, which takes the whole trail`);
});
