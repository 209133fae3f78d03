import { Command } from "commander";
import { lineOf, runChecks } from "../doctor/run-checks.js";
import { EXIT } from "../failure.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData } from "../print.js";

export const command = new Command("doctor")
  .description("check the policy, the store or server, the notices and the hooks")
  .option("--policy <file>", "check this policy, not the nearest holdpoint.yaml")
  .addOption(storeOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("holdpoint doctor"))
  .action(async (flags: DataFlags & { policy?: string }) => {
    const findings = await runChecks(flags);
    if (findings.some(({ status }) => status === "failed")) process.exitCode = EXIT.failed;
    await printData(flags.json, findings, () => findings.map(lineOf));
  });
