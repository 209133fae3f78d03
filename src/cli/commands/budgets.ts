import { Command } from "commander";
import { terminalActor } from "../../approvers/terminal/terminal-approver.js";
import type { BudgetTotal } from "../../core/budget.js";
import { shortId } from "../../core/ids.js";
import type { Inbox } from "../../core/inbox.js";
import { visible } from "../../text/visible.js";
import { describeLimit } from "../../wording/budgets.js";
import { byPrefix } from "../by-prefix.js";
import { countFlag, type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData, table } from "../print.js";
import { withInbox } from "../with-inbox.js";

interface Flags extends DataFlags {
  name?: string;
  budget?: string;
  for?: string;
  reason?: string;
  limit: number;
}

function lines(totals: BudgetTotal[], limit: number): string[] {
  if (totals.length === 0) return ["No budget is in use."];
  const rows = totals.map((each) => [
    shortId(each.id),
    each.name,
    String(each.used),
    describeLimit(each),
    each.for ?? "",
  ]);
  const more = totals.length === limit ? ["There may be more. See --name and --limit."] : [];
  return [...table(["ID", "BUDGET", "USED", "LIMIT", "FOR"], rows), ...more];
}

async function idStarting(inbox: Inbox, prefix: string): Promise<string> {
  const found = /^[\da-f]{1,64}$/i.test(prefix)
    ? await inbox.budgets({ idPrefix: prefix.toLowerCase(), limit: 2 })
    : [];
  return byPrefix(found, prefix, "total", "holdpoint budgets").id;
}

const reset: Command = new Command("reset")
  .description("set one total to zero, on the record")
  .argument("[id]", "the total's id, or its start; or else give --budget")
  .option("--budget <name>", "the budget's name")
  .option("--for <value>", "with --budget, the value of the budget's by")
  .option("--reason <text>", "for the audit trail")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    "after",
    examples("holdpoint budgets reset 7be0", "holdpoint budgets reset --budget 'daily refunds' --for c-17"),
  )
  .action((id: string | undefined) => {
    const flags = reset.optsWithGlobals<Flags>();
    const { budget: name, reason } = flags;
    if (id === undefined ? name === undefined : (name ?? flags.for) !== undefined)
      reset.error("give either a total's id or --budget");
    return withInbox(flags, async (inbox) => {
      const target = name === undefined ? await idStarting(inbox, id ?? "") : { name, for: flags.for };
      const total = await inbox.resetBudget(target, { by: terminalActor(), reason });
      const subject = total.for === undefined ? total.name : `${total.name} for ${total.for}`;
      await printData(flags.json, total, () => [visible(`Reset ${subject} from ${total.used} to 0.`)]);
    });
  });

export const command = new Command("budgets")
  .description("show what is used of each budget, or reset a total")
  .option("--name <budget>", "only this budget's totals")
  .option("--limit <count>", "the most totals to list, most recently used first", countFlag, 100)
  .addOption(jsonOption())
  .addOption(storeOption())
  .addCommand(reset)
  .addHelpText("after", examples("holdpoint budgets", "holdpoint budgets reset 7be0 --reason 'agreed with finance'"))
  .action((flags: Flags) =>
    withInbox(flags, async (inbox) => {
      const totals = await inbox.budgets({ name: flags.name, limit: flags.limit });
      await printData(flags.json, totals, () => lines(totals, flags.limit));
    }),
  );
