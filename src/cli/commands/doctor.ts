import { Command } from "commander";
import { HOSTS } from "../../adapters/hooks/hosts.js";
import { styleFor } from "../../approvers/terminal/style.js";
import { visible } from "../../core/visible.js";
import { checkApprovers } from "../doctor/check-approvers.js";
import { checkPolicy, checkStore } from "../doctor/check-gate.js";
import { checkHost } from "../doctor/check-host.js";
import { checkNotices } from "../doctor/check-notices.js";
import type { Finding } from "../doctor/finding.js";
import { EXIT } from "../failure.js";
import { type DataFlags, examples, jsonOption, storeOption } from "../flags.js";
import { printData } from "../print.js";

const COLOURS = { ok: "green", warning: "yellow", failed: "red", skipped: "dim" } as const;

function lineOf({ subject, status, text }: Finding): string {
  const paint = styleFor(process.stdout)[COLOURS[status]];
  return `${paint(status.padEnd(9))}${subject.padEnd(13)}${visible(text.replaceAll("\n", " "))}`;
}

export const command = new Command("doctor")
  .description("check the policy, the store or server, the notices and the hooks")
  .option("--policy <file>", "check this policy, not the nearest holdpoint.yaml")
  .addOption(storeOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("holdpoint doctor"))
  .action(async (flags: DataFlags & { policy?: string }) => {
    const findings = [await checkPolicy(flags), await checkStore(flags)];
    if (findings.every(({ status }) => status !== "failed")) findings.push(...(await checkApprovers(flags)));
    if (findings[1]?.status !== "failed") findings.push(...(await checkNotices(flags)));
    for (const host of HOSTS) findings.push(...(await checkHost(host, flags)));
    if (findings.some(({ status }) => status === "failed")) process.exitCode = EXIT.failed;
    await printData(flags.json, findings, () => findings.map(lineOf));
  });
