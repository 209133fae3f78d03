import { Command, Option } from "commander";
import { HoldpointError } from "../../core/errors.js";
import { MODES, type Mode } from "../../core/policy.js";
import { bindingFor } from "../../footprint/bindings.js";
import { matchesWildcard } from "../../footprint/wildcard.js";
import type { Policy } from "../../policy/policy.js";
import { type Trial, tryCall } from "../../policy/run-tests.js";
import { findPolicyFile, localMachine, openPolicy } from "../../wiring/policy-file.js";
import { commandLine } from "../exec/command-line.js";
import { printNotice } from "../failure.js";
import { examples, jsonOption } from "../flags.js";
import { printData } from "../print.js";
import { checkLines, DEFAULTS, withinLimits } from "./check-lines.js";
import { explain, verdictData } from "./explain.js";

interface Flags {
  policy?: string;
  cwd?: string;
  tool?: string;
  mode?: Mode;
  confined?: boolean;
  json?: boolean;
  jsonl?: boolean;
}

const SHELL_TOOLS = ["Bash", "exec", "Shell", "run_shell_command"];

function names({ rules }: Policy, tool: string): boolean {
  return rules.all.some(({ tools }) => tools?.some((pattern) => matchesWildcard(pattern, tool)));
}

/** A line does not say which tool runs it, and a verdict that passed over the rules on that tool would mislead. */
function toolsToTry(policy: Policy): string[] {
  const shells = SHELL_TOOLS.filter((tool) => bindingFor(tool, policy.bindings)?.shell);
  const named = shells.filter((tool) => names(policy, tool));
  return named.length > 0 ? named : shells.slice(0, 1);
}

export const check: Command = new Command("check")
  .description("explain what the policy would do with a command, and run nothing")
  .argument("[command...]", "one line of bash in quotes, or a program and its arguments")
  .option("--policy <file>", "the policy (default: the nearest holdpoint.yaml)")
  .option("--cwd <folder>", "where the command would run (default: here)")
  .option("--tool <name>", "the shell tool that would run it (default: Bash, or the one that the rules name)")
  .addOption(new Option("--mode <mode>", "the run's own mode").choices(MODES))
  .option("--confined", "judge commands as if they ran in the sandbox")
  .addOption(jsonOption())
  .option("--jsonl", 'read {"tool","args"} lines, and print a {"verdict",…} line for each')
  .passThroughOptions()
  .addHelpText(
    "after",
    examples(
      "holdpoint policy check -- 'git status && rm -r build'",
      `echo '{"tool":"Read","args":{"file_path":".env"}}' | holdpoint policy check --jsonl`,
    ),
  )
  .action(async (words: string[], flags: Flags) => {
    if (Boolean(flags.jsonl) === words.length > 0) check.error("give either a command after -- or --jsonl");
    const machine = { ...localMachine(flags.cwd ?? "."), confined: flags.confined };
    if (machine.disk?.kindOf(machine.cwd) !== "folder")
      throw new HoldpointError("invalid_input", `--cwd ${flags.cwd} is not a folder.`);
    const { mode } = flags;
    const file = flags.policy ?? findPolicyFile(machine.cwd);
    const policy = await (await openPolicy(file ?? { mode: mode ?? "standard" }, process.cwd(), () => {}))();
    if (mode && mode !== policy.mode && !policy.modes.includes(mode))
      printNotice(
        `The policy does not list ${mode} under modes, so the stricter of ${mode} and ${policy.mode} counts.`,
      );
    if (flags.jsonl) return checkLines(policy, machine, mode);
    const tryAs = (tool: string): Promise<Trial> => {
      const argument = bindingFor(tool, policy.bindings)?.shell;
      if (!argument)
        throw new HoldpointError("invalid_input", `${tool} is not a shell tool. Check its calls with --jsonl.`);
      return tryCall(
        policy,
        { tool, args: withinLimits({ [argument]: commandLine(words) }), mode, ...DEFAULTS },
        machine,
      );
    };
    const [tool = "Bash", ...others] = flags.tool ? [flags.tool] : toolsToTry(policy);
    const trial = await tryAs(tool);
    for (const other of others) {
      const { level } = (await tryAs(other)).verdict;
      if (level !== trial.verdict.level)
        printNotice(`This is for ${tool}. For ${other} it is ${level}: see why with --tool ${other}.`);
    }
    await printData(flags.json, verdictData(trial), () => explain(trial));
  });
