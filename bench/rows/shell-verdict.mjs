// From a command's text to its verdict, against parsing it alone. No command is ever run.
// --corpus FILE takes another JSON list of commands, in which {workspace} stands for the workspace.
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { forEachChild, parse } from "unbash";
import { parsePolicy } from "../../dist/policy/parse-policy.js";
import { tryCall } from "../../dist/policy/run-tests.js";
import { localMachine } from "../../dist/wiring/policy-file.js";
import { CODING_POLICY } from "../coding-policy.mjs";
import { median, percentile, report, scratchFolder, shown } from "../measure.mjs";

const RELATIVE_FILE = /(?<=\s|\{workspace\}\/)\w[\w-]*(\/\w[\w-]*)*\.(py|ts|js|json|md|txt|csv|log)(?=\s|$)/g;
/** A short list is gone through many times a round, so that the compiler has warmed up. */
const LEAST_A_ROUND = 5000;

/** The files that the commands name exist, since a path that does costs more to resolve. */
function workspaceFor(commands) {
  const workspace = realpathSync(scratchFolder());
  mkdirSync(join(workspace, ".git"));
  for (const file of new Set(commands.flatMap((command) => command.match(RELATIVE_FILE) ?? []))) {
    mkdirSync(dirname(join(workspace, file)), { recursive: true });
    writeFileSync(join(workspace, file), "");
  }
  return workspace;
}

/** The parser puts off each word's parts, and each nested script, until it is asked for them. */
function parseWhole(command) {
  const visit = (node) => void forEachChild(node, visit);
  visit(parse(command));
}

/** Adds the microseconds that each command takes to its list of times. */
async function timeEach(commands, step, times) {
  for (const [index, command] of commands.entries()) {
    const started = performance.now();
    const result = step(command);
    if (result instanceof Promise) await result;
    times[index].push((performance.now() - started) * 1000);
  }
}

export default async function shellVerdict({ rounds = 7, corpus = new URL("../commands.json", import.meta.url) }) {
  const written = JSON.parse(readFileSync(corpus, "utf8"));
  const workspace = workspaceFor(written);
  const commands = written.map((command) => command.replaceAll("{workspace}", workspace));
  const policy = await parsePolicy({ text: JSON.stringify(CODING_POLICY), file: join(workspace, "holdpoint.json") });
  const machine = localMachine(workspace);
  const judgeOn = (on) => (command) =>
    tryCall(policy, { tool: "Bash", args: { command }, effect: "irreversible", risk: "medium" }, on);
  const steps = [(command) => parse(command), parseWhole, judgeOn(machine), judgeOn({ ...machine, disk: undefined })];

  const passes = Math.ceil(LEAST_A_ROUND / commands.length);
  const times = steps.map(() => commands.map(() => []));
  for (let pass = 0; pass < (rounds + 1) * passes; pass++) {
    for (const [index, step] of steps.entries()) await timeEach(commands, step, times[index]);
  }
  const [parsing, parsingWhole, onDisk, withoutDisk] = times.map((all) =>
    all.map((each) => median(each.slice(passes))),
  );

  const against = (costs, share, baseline = parsing) => ({
    measured: shown(percentile(costs, share), " µs"),
    baseline: `${shown(percentile(baseline, share), " µs")} to parse${baseline === parsing ? "" : " whole"}`,
    figure: percentile(costs, share) / percentile(baseline, share),
  });
  const rules = policy.rules.all.length;
  report(`median of ${commands.length} commands, ${rules} rules`, against(onDisk, 0.5));
  report("the same, against a parse of every word", against(onDisk, 0.5, parsingWhole));
  report("the same, with no look at the disk", against(withoutDisk, 0.5));
  report("95th percentile, with the disk", against(onDisk, 0.95));
}
