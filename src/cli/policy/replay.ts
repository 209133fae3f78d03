import { Command } from "commander";
import type { Replay } from "../../learning/replay.js";
import { countFlag, examples } from "../flags.js";
import { age, counted, printData, summarise, table } from "../print.js";
import { addHistoryOptions, type HistoryFlags, policyIn, withHistory } from "../with-history.js";

function lines({ calls, changed, refusedNowAllowed, totals, changes }: Replay): string[] {
  const summary = `${changed} of ${counted(calls, "past verdict")} would change.`;
  if (changed === 0) return [summary];
  const rows = changes.map((change) => {
    const { at, from, to, answer = "", rule } = change;
    return [age(at), `${from} > ${to}`, answer, rule, summarise({ ...change, commandArgument: "command" })];
  });
  return [
    ...table(["AGE", "CHANGE", "ANSWER", "BY", "CALL"], rows),
    ...(changed > changes.length ? [`and ${changed - changes.length} more (see --limit)`] : []),
    "",
    summary,
    ...totals.map(({ from, to, calls }) => `  ${calls} from ${from} to ${to}`),
    ...(refusedNowAllowed > 0
      ? [`Careful: ${counted(refusedNowAllowed, "call")} that a person denied, edited or aborted would run unasked.`]
      : []),
  ];
}

export const replay: Command = addHistoryOptions(new Command("replay"))
  .description("show which past verdicts a policy would change, and change nothing")
  .argument("<file>", "the new policy")
  .option("--limit <count>", "the most changes to list; all are counted", countFlag, 50)
  .addHelpText("after", examples("holdpoint policy replay draft.yaml --cwd . --since 30d"))
  .action(async (file: string, flags: HistoryFlags & { limit: number }) => {
    const policy = await policyIn(file);
    const learning = await import("../../learning/replay.js");
    const { limit } = flags;
    const found = await withHistory(flags, (store, period) => learning.replay(store, policy, { ...period, limit }));
    await printData(flags.json, found, () => lines(found));
  });
