// A deployment often leaves files behind, and the defaults would hide that: every denial would become a question,
// and approvals would be kept on a disk that the next deployment throws away.
import type { LedgerOptions } from "./ledger-options.js";
import { locateStore } from "./open-store.js";
import { findPolicyFile } from "./policy-file.js";

/** Only where `NODE_ENV` is `production`. To give the option, even as `policy: {}`, is to have chosen. */
export function warnOfDefaults(subject: string, { policy, store }: LedgerOptions): void {
  if (process.env.NODE_ENV !== "production") return;
  const warn = (message: string): void => process.emitWarning(`${subject}: ${message}`, "HoldpointWarning");
  if (policy === undefined && findPolicyFile(process.cwd()) === undefined) {
    warn(
      `there is no holdpoint.yaml in or above ${process.cwd()}, so the built-in policy is in force, with none of your rules. Deploy the file, and name it in the option policy, which makes a missing one an error.`,
    );
  }
  if (store === undefined && !process.env.HOLDPOINT_STORE && !process.env.HOLDPOINT_HOME) {
    warn(
      `approvals are kept in the default store, ${locateStore()}, which other machines do not share and a new deployment may lose. Set the option store, or HOLDPOINT_STORE.`,
    );
  }
}
