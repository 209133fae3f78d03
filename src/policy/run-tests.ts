import { DEFAULT_LIMITS } from "../core/limits.js";
import type { Verdict } from "../core/policy.js";
import { effectOf } from "../core/tool.js";
import { bindingFor, type Disk, readFootprint } from "../footprint/read-footprint.js";
import { policyError } from "./document.js";
import { type JudgedCall, judge, workspaceOf } from "./judge.js";
import type { Policy, PolicyTest } from "./policy.js";

/** Where a call is tried. `cwd` and `home` are real. */
export interface Machine {
  disk?: Disk;
  cwd: string;
  home: string;
  storePaths?: string[];
  /** Commands are judged as if the shell tool ran them in its sandbox. */
  confined?: boolean;
}

export interface Trial {
  call: JudgedCall;
  verdict: Verdict;
}

export interface TestResult extends Trial {
  test: PolicyTest;
  passed: boolean;
}

const NO_MACHINE: Machine = { cwd: "/workspace", home: "/home/user" };

/** Judges a call as a gate would, and runs nothing. */
export async function tryCall(policy: Policy, trial: Omit<PolicyTest, "expect">, machine: Machine): Promise<Trial> {
  const { tool: name, args, effect, risk, mode } = trial;
  const { disk, cwd, home, storePaths = [] } = machine;
  const { bindings, watched } = policy;
  const footprint = await readFootprint({
    tool: name,
    args,
    cwd,
    home,
    bindings,
    watched,
    workspaces: [workspaceOf(policy, cwd)],
    limits: DEFAULT_LIMITS,
    disk,
  });
  const sandbox = machine.confined && bindingFor(name, bindings)?.shell ? ("ready" as const) : undefined;
  const call = {
    tool: { name, ...effectOf(effect), risk, secrets: [], attempts: 1, verifiable: false, sandbox },
    args,
    footprint,
    run: { owner: "", thread: "", cwd, home, permissions: {} },
    storePaths,
  };
  return { call, verdict: judge([{ policy, mode }], call) };
}

/** Each test runs in the workspace. `expect: ask` is also met by `require`, which asks too. */
export async function runTests(policy: Policy, machine: Machine): Promise<TestResult[]> {
  const results: TestResult[] = [];
  for (const test of policy.tests) {
    const trial = await tryCall(policy, test, { ...machine, cwd: workspaceOf(policy, machine.cwd) });
    const { level } = trial.verdict;
    results.push({ ...trial, test, passed: level === test.expect || (level === "require" && test.expect === "ask") });
  }
  return results;
}

/** Without a machine, a test about paths proves nothing: a link, a glob or the home folder could change it. */
export async function requirePassingTests(policy: Policy, machine?: Machine): Promise<void> {
  const results = await runTests(policy, machine ?? NO_MACHINE);
  const turnsOnDisk = ({ call }: TestResult): boolean =>
    call.footprint?.parts.some((part) => "real" in part || (part.kind === "command" && part.spelt !== undefined)) ??
    false;
  const failed = results.find((result) => !result.passed && (machine || !turnsOnDisk(result)));
  if (failed)
    throw policyError(policy.source, failed.test.line, `${describeFailure(failed)}. Change the rules or the test`);
}

export function describeFailure({ test, verdict }: TestResult): string {
  const [{ rule, line } = { rule: "", line: undefined }] = verdict.findings;
  return `the test of ${test.tool} expects ${test.expect}, but gets ${verdict.level} from "${rule}"${line ? ` on line ${line}` : ""}`;
}
