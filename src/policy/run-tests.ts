import { DEFAULT_LIMITS } from "../core/limits.js";
import type { Verdict } from "../core/policy.js";
import { effectOf } from "../core/tool.js";
import type { ValueSource } from "../core/value-source.js";
import { bindingFor, type Disk, readFootprint } from "../footprint/read-footprint.js";
import { type Charge, chargesOf } from "./budgets.js";
import { policyError } from "./document.js";
import { type JudgedCall, judge, type Layer, workspaceOf } from "./judge.js";
import {
  labelledCall,
  type Passage,
  passagesOfApproval,
  passagesOfMessages,
  passagesOfResult,
  passagesOfStart,
} from "./passages.js";
import type { EarlierCall, Policy, PolicyTest, TrialCall, TrialRun } from "./policy.js";
import { labelOf } from "./sources.js";
import { TrialThreads } from "./trial-threads.js";
import { TrialTotals } from "./trial-totals.js";
import { textsIn } from "./values.js";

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
  /** Its cost under each budget that selects it. */
  charges: Charge[];
  /** As its card would mark them. Empty unless the policy asks about sources. */
  sources: ValueSource[];
}

export interface TestResult extends Trial {
  test: PolicyTest;
  passed: boolean;
}

const NO_MACHINE: Machine = { cwd: "/workspace", home: "/home/user" };

async function judgedCall(policy: Policy, given: TrialCall, run: TrialRun, machine: Machine): Promise<JudgedCall> {
  const { tool: name, args, effect, risk, facts } = given;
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
  return {
    tool: { name, ...effectOf(effect), risk, secrets: [], attempts: 1, verifiable: false, sandbox },
    args,
    footprint,
    facts,
    run: { owner: "", thread: "", cwd, home, permissions: {}, ...run },
    storePaths,
  };
}

/** What a thread would remember of an earlier call. One that asks is taken to have been approved by a person. */
function passagesOf(layers: Layer[], { call, verdict, sources }: Trial, { result, failed }: EarlierCall): Passage[] {
  const label = labelOf(layers, call);
  if (!label) return [];
  const labelled = labelledCall(call, label);
  return [
    ...(verdict.level === "allow" ? [] : passagesOfApproval(call.tool.name, sources)),
    ...passagesOfStart(labelled),
    ...passagesOfResult(
      labelled,
      failed ? { cause: "threw", reason: textsIn(result).join("\n") } : { cause: "returned", output: result },
    ),
  ];
}

/** Judges a call as a gate would, and runs nothing. Budgets and threads start empty, and only its earlier calls use them. */
export async function tryCall(policy: Policy, trial: Omit<PolicyTest, "expect">, machine: Machine): Promise<Trial> {
  const layers = [{ policy, mode: trial.mode }];
  const totals = new TrialTotals();
  const threads = new TrialThreads();
  const words = passagesOfMessages((trial.user ?? []).map((content) => ({ role: "user", content })));
  threads.add({ owner: "", thread: "", ...trial.run }, words);
  const weigh = (given: JudgedCall, now: number): Trial => {
    const thread = threads.memoryOf(given.run);
    const call = { ...given, thread };
    const charges = chargesOf(layers, call, (name, by) => JSON.stringify([name, by]));
    const weighed = totals.weigh(judge(layers, call), charges, now);
    return { call, ...weighed, sources: policy.sources ? thread.sourcesOf(call.args) : [] };
  };
  for (const earlier of trial.after ?? []) {
    const call = await judgedCall(policy, earlier, { ...trial.run, ...earlier.run }, machine);
    const now = -(earlier.agoMs ?? 0);
    for (let time = 0; time < earlier.times; time++) {
      const tried = weigh(call, now);
      if (tried.verdict.level === "deny") break;
      if (!earlier.failed) totals.spend(tried.charges, now);
      threads.add(call.run, passagesOf(layers, tried, earlier));
    }
  }
  return weigh(await judgedCall(policy, trial, trial.run ?? {}, machine), 0);
}

function hasLevel({ expect }: PolicyTest, { level }: Verdict): boolean {
  return level === expect || (level === "require" && expect === "ask");
}

function listed(names: string[]): string {
  return `[${[...new Set(names)].sort().join(", ")}]`;
}

function approversIn({ requirements }: Verdict): string {
  return listed(requirements.flatMap(({ approvers }) => approvers ?? []));
}

/** Each test runs in the workspace. `expect: ask` is also met by `require`, which asks too. */
export async function runTests(policy: Policy, machine: Machine): Promise<TestResult[]> {
  const results: TestResult[] = [];
  for (const test of policy.tests) {
    const trial = await tryCall(policy, test, { ...machine, cwd: workspaceOf(policy, machine.cwd) });
    const hasApprovers = !test.approvers || listed(test.approvers) === approversIn(trial.verdict);
    results.push({ ...trial, test, passed: hasLevel(test, trial.verdict) && hasApprovers });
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
  if (test.approvers && hasLevel(test, verdict))
    return `the test of ${test.tool} expects the approvers ${listed(test.approvers)}, but gets ${approversIn(verdict)}`;
  const [{ rule, line } = { rule: "", line: undefined }] = verdict.findings;
  return `the test of ${test.tool} expects ${test.expect}, but gets ${verdict.level} from "${rule}"${line ? ` on line ${line}` : ""}`;
}
