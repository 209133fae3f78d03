import { Command } from "commander";
import type { Suggestions } from "../../core/insights.js";
import { visible } from "../../text/visible.js";
import { localMachine } from "../../wiring/policy-file.js";
import { countFlag, examples } from "../flags.js";
import { counted, printData } from "../print.js";
import { addHistoryOptions, type HistoryFlags, policyIn, withHistory } from "../with-history.js";

/** YAML, so that it can be pasted. */
function lines({ suggestions, questions, saved }: Suggestions): string[] {
  if (suggestions.length === 0) return [`# Nothing to suggest from ${counted(questions, "question")}.`];
  return [
    `# These would have saved ${saved} of ${counted(questions, "question")}. Read each before you add it.`,
    "allow:",
    ...suggestions.map(({ rule, saves }) => `  - ${visible(rule)} # saves ${saves}`),
  ];
}

export const suggest: Command = addHistoryOptions(new Command("suggest"))
  .description("propose allow rules for what people keep approving, and change nothing")
  .option("--policy <file>", "the policy to add them to (default: the nearest holdpoint.yaml)")
  .option("--min <count>", "the fewest questions that a rule must save (default: 3)", countFlag)
  .addHelpText("after", examples("holdpoint policy suggest", "holdpoint policy suggest --cwd . --since 30d --min 10"))
  .action(async (flags: HistoryFlags & { policy?: string; min?: number }) => {
    const policy = await policyIn(flags.policy);
    const learning = await import("../../learning/suggest.js");
    const query = { viewer: { kind: "program" }, least: flags.min, machine: localMachine(".") } as const;
    const found = await withHistory(flags, (store, period) => learning.suggest(store, policy, { ...period, ...query }));
    await printData(flags.json, found, () => lines(found));
  });
