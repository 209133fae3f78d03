import { describeShortfall } from "../../core/requirement-words.js";
import { findShortfalls } from "../../ledger/inbox/shortfalls.js";
import { openStore } from "../../wiring/open-store.js";
import { openPolicy } from "../../wiring/policy-file.js";
import type { HookFlags } from "../hook/hook-flags.js";
import { serverUrl } from "../server-settings.js";
import type { Finding } from "./finding.js";

/** Only warns: a host app or an identity provider may know people that the store does not. */
export async function checkApprovers(flags: HookFlags): Promise<Finding[]> {
  if (serverUrl(flags) !== undefined) return [];
  const policy = await (await openPolicy(flags.policy, process.cwd(), () => {}))();
  const store = await openStore(flags.store);
  const shortfalls = await findShortfalls(store, policy).finally(() => store.close());
  return shortfalls.map((each) => ({ subject: "approvers", status: "warning", text: describeShortfall(each) }));
}
