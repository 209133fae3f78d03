import { Command, Option } from "commander";
import { describeError, HoldpointError } from "../../core/errors.js";
import { isJsonObject, type JsonObject, ownValue } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import { toPlainJson } from "../../core/plain-json.js";
import { MODES, type Mode } from "../../core/policy.js";
import { EFFECTS, RISKS } from "../../core/tool.js";
import { inertJson } from "../../core/visible.js";
import type { Policy, PolicyTest } from "../../policy/policy.js";
import { type Machine, tryCall } from "../../policy/run-tests.js";
import { findPolicyFile, localMachine, openPolicy } from "../../wiring/policy-file.js";
import { commandLine } from "../exec/command-line.js";
import { say } from "../failure.js";
import { examples, jsonOption } from "../flags.js";
import { print, printData } from "../print.js";
import { explain, verdictData } from "./explain.js";

interface Flags {
  policy?: string;
  cwd?: string;
  mode?: Mode;
  confined?: boolean;
  json?: boolean;
  jsonl?: boolean;
}

type Call = Omit<PolicyTest, "expect">;

const DEFAULTS = { effect: "irreversible", risk: "medium" } as const;

/** A gate blocks other arguments before any rule sees them. */
function withinLimits(args: JsonObject): JsonObject {
  return toPlainJson(args, DEFAULT_LIMITS) as JsonObject;
}

/** The call on one line, or what is wrong with the line. */
function callOn(line: string): Call | string {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return "The line is not JSON.";
  }
  if (!isJsonObject(value) || typeof value.tool !== "string") return 'The line has no "tool".';
  if (!isJsonObject(value.args)) return '"args" must be an object.';
  const effect = EFFECTS.find((each) => each === (ownValue(value, "effect") ?? DEFAULTS.effect));
  const risk = RISKS.find((each) => each === (ownValue(value, "risk") ?? DEFAULTS.risk));
  if (!effect || !risk) return `"effect" must be one of ${EFFECTS.join(", ")}, and "risk" one of ${RISKS.join(", ")}.`;
  try {
    return { tool: value.tool, args: withinLimits(value.args), effect, risk };
  } catch (error) {
    return describeError(error);
  }
}

/** Not `readline`, which from Node 24 on also ends a line at U+2028. JSON may hold that, and would get two answers. */
async function* inputLines(): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const [first, ...more] = (chunk as string).split("\n");
    const lines = [partial + first, ...more];
    partial = lines.pop() ?? "";
    yield* lines;
  }
  yield partial;
}

async function checkLines(policy: Policy, machine: Machine, mode: Mode | undefined): Promise<void> {
  for await (const line of inputLines()) {
    if (line.trim() === "") continue;
    const call = callOn(line.trim());
    // A gate blocks what it cannot read, and each line needs its answer for the lines to stay in step.
    const data =
      typeof call === "string"
        ? { verdict: "deny", error: call }
        : verdictData(await tryCall(policy, { ...call, mode }, machine));
    await print(inertJson(data));
  }
}

export const check: Command = new Command("check")
  .description("explain what the policy would do with a command, and run nothing")
  .argument("[command...]", "one line of bash in quotes, or a program and its arguments")
  .option("--policy <file>", "the policy (default: the nearest holdpoint.yaml)")
  .option("--cwd <folder>", "where the command would run (default: here)")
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
      say(`The policy does not list ${mode} under modes, so the stricter of ${mode} and ${policy.mode} counts.`);
    if (flags.jsonl) return checkLines(policy, machine, mode);
    const trial = await tryCall(
      policy,
      { tool: "exec", args: withinLimits({ command: commandLine(words) }), mode, ...DEFAULTS },
      machine,
    );
    await printData(flags.json, verdictData(trial), () => explain(trial));
  });
