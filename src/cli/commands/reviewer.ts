import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Command, Option } from "commander";
import type { Approver } from "../../core/approver.js";
import { describeError, HoldpointError } from "../../core/errors.js";
import { shortId } from "../../core/ids.js";
import type { Reviewer } from "../../core/review.js";
import type { Score } from "../../learning/evaluate.js";
import { visible } from "../../text/visible.js";
import { policyReviewer } from "../../wiring/policy-reviewer.js";
import { countFlag, examples } from "../flags.js";
import { counted, printData } from "../print.js";
import { addHistoryOptions, type HistoryFlags, policyIn, withHistory } from "../with-history.js";

interface Flags extends HistoryFlags {
  policy?: string;
  module?: string;
  last: number;
}

async function exportedBy(file: string): Promise<Approver | undefined> {
  try {
    return (await import(pathToFileURL(resolve(file)).href)).default;
  } catch (cause) {
    throw new HoldpointError("invalid_input", `${file} cannot be loaded: ${describeError(cause)}`, { cause });
  }
}

async function chosenReviewer({ module, policy }: Flags): Promise<Reviewer> {
  const settings = module === undefined ? (await policyIn(policy)).reviewer : undefined;
  const approver = await (module === undefined ? settings && policyReviewer(settings) : exportedBy(module));
  if (approver?.reviewer) return approver.reviewer;
  const problem = module
    ? `${module} must have reviewer({ model }) as its default export.`
    : "The policy names no reviewer. Add one, or give --module.";
  throw new HoldpointError("invalid_input", problem);
}

function lines(score: Score): string[] {
  const { model, approved, saved, refused, wronglyApproved, refusedAndJudged, deferrals, usage } = score;
  if (approved + refused === 0) return ["People have answered no request that a reviewer could be scored on."];
  const causes = Object.entries(deferrals).filter(([, count]) => count > 0);
  return [
    `${model}, on ${counted(approved + refused, "request")} that people answered:`,
    `  saved      ${saved} of the ${approved} that they approved`,
    `  wrong      ${wronglyApproved.length} of the ${refused} that they denied, edited or aborted`,
    ...wronglyApproved.map(({ request, tools }) => `             ${shortId(request)}  ${tools.join(", ")}`),
    `  deferred   ${causes.map(([cause, count]) => `${count} ${cause}`).join(", ") || "none"}`,
    `  tokens     ${usage.inputTokens} in, ${usage.outputTokens} out`,
    `How safe it is rests on the ${counted(refusedAndJudged, "refused request")} that it gave a verdict on.`,
  ].map(visible);
}

const evaluate: Command = addHistoryOptions(new Command("eval"))
  .description("score a model against people's past decisions; it is sent those requests and their conversations")
  .option("--policy <file>", "the policy that names it (default: the nearest holdpoint.yaml)")
  .addOption(new Option("--module <file>", "a module whose default export is reviewer({ model })").conflicts("policy"))
  .option("--last <count>", "how many of the latest requests", countFlag, 100)
  .addHelpText("after", examples("holdpoint reviewer eval --last 20", "holdpoint reviewer eval --module reviewer.mjs"))
  .action(async (flags: Flags) => {
    const reviewer = await chosenReviewer(flags);
    const learning = await import("../../learning/evaluate.js");
    const { last } = flags;
    const score = await withHistory(flags, (store, period) => learning.evaluate(store, reviewer, { ...period, last }));
    await printData(flags.json, score, () => lines(score));
  });

export const command: Command = new Command("reviewer")
  .description("score a model reviewer against people's past decisions")
  .addCommand(evaluate)
  .addHelpText("after", examples("holdpoint reviewer eval"));
