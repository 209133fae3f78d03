import { HOSTS } from "../../adapters/hooks/hosts.js";
import { styleFor } from "../../approvers/terminal/style.js";
import { visible } from "../../text/visible.js";
import type { HookFlags } from "../hook/hook-flags.js";
import { checkApprovers } from "./check-approvers.js";
import { checkPolicy, checkStore } from "./check-gate.js";
import { checkHost } from "./check-host.js";
import { checkNotices } from "./check-notices.js";
import type { Finding } from "./finding.js";

const COLOURS = { ok: "green", warning: "yellow", failed: "red", skipped: "dim" } as const;

export function lineOf({ subject, status, text }: Finding): string {
  const paint = styleFor(process.stdout)[COLOURS[status]];
  return `${paint(status.padEnd(9))}${subject.padEnd(13)}${visible(text.replaceAll("\n", " "))}`;
}

export async function runChecks(flags: HookFlags): Promise<Finding[]> {
  const findings = [await checkPolicy(flags), await checkStore(flags)];
  if (findings.every(({ status }) => status !== "failed")) findings.push(...(await checkApprovers(flags)));
  if (findings[1]?.status !== "failed") findings.push(...(await checkNotices(flags)));
  for (const host of HOSTS) findings.push(...(await checkHost(host, flags)));
  return findings;
}
