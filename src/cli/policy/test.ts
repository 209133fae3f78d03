import { resolve } from "node:path";
import { Command } from "commander";
import { HoldpointError } from "../../core/errors.js";
import { compilePolicy } from "../../policy/parse-policy.js";
import { describeFailure, runTests, type TestResult } from "../../policy/run-tests.js";
import { clip, visible } from "../../text/visible.js";
import { findPolicyFile, localMachine, readPolicyFile } from "../../wiring/policy-file.js";
import { EXIT } from "../failure.js";
import { examples, jsonOption } from "../flags.js";
import { printData } from "../print.js";
import { explain } from "./explain.js";

function describe(file: string, results: TestResult[]): string[] {
  if (results.length === 0) return [visible(`${file} loads, and has no tests.`)];
  const failed = results.filter(({ passed }) => !passed);
  return [
    ...failed.flatMap((result) => [
      visible(`${file}:${result.test.line}: ${describeFailure(result)}`),
      visible(`  ${clip(JSON.stringify(result.test.args), 300)}`),
      ...explain(result).slice(1),
    ]),
    `${results.length - failed.length} passed, ${failed.length} failed`,
  ];
}

export const test = new Command("test")
  .description("load a policy and run its tests")
  .argument("[file]", "the policy (default: the nearest holdpoint.yaml)")
  .addOption(jsonOption())
  .addHelpText("after", examples("holdpoint policy test", "holdpoint policy test team/holdpoint.yaml"))
  .action(async (named: string | undefined, flags: { json?: boolean }) => {
    const file = named ?? findPolicyFile(".");
    if (!file)
      throw new HoldpointError("not_found", "There is no holdpoint.yaml here or above. Write one with: holdpoint init");
    const results = await runTests(await compilePolicy(readPolicyFile(resolve(file))), localMachine("."));
    const data = results.map(({ test, verdict, passed }) => ({ ...test, got: verdict.level, passed }));
    await printData(flags.json, data, () => describe(file, results));
    if (results.some(({ passed }) => !passed)) process.exitCode = EXIT.failed;
  });
