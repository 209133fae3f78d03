import { listNewcomers } from "../../accounts/newcomers.js";
import { findShortfalls } from "../../ledger/inbox/shortfalls.js";
import { openStore } from "../../wiring/open-store.js";
import { openPolicy } from "../../wiring/policy-file.js";
import { describeNewcomers } from "../../wording/access.js";
import { describeShortfall } from "../../wording/holds.js";
import type { HookFlags } from "../hook/hook-flags.js";
import { serverUrl } from "../remote-server.js";
import type { Finding } from "./finding.js";

/** Only warns: a host app or an identity provider may know people that the store does not. */
export async function checkApprovers(flags: HookFlags): Promise<Finding[]> {
  if (serverUrl(flags) !== undefined) return [];
  const policy = await (await openPolicy(flags.policy, process.cwd(), () => {}))();
  const store = await openStore(flags.store);
  try {
    const texts = (await findShortfalls(store, policy)).map(describeShortfall);
    const { length } = await listNewcomers(store);
    if (length > 0) texts.push(`${describeNewcomers(length)}. See: holdpoint users newcomers`);
    return texts.map((text) => ({ subject: "approvers", status: "warning", text }));
  } finally {
    await store.close();
  }
}
