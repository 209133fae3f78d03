import type { Signal } from "../../core/halt.js";
import type { RoundView } from "../../core/ledger.js";
import { wait } from "../agent/wait.js";
import type { LedgerContext } from "../context.js";

function needsItsAgent({ status, claimable, calls }: RoundView): boolean {
  return status !== "pending" || claimable.length > 0 || calls.some((call) => call.verifyDue);
}

/** Without a version, waits through every change that leaves the agent nothing to do. */
export async function waitFor(
  context: LedgerContext,
  { round, version, waitMs }: { round: string; version?: number; waitMs: number },
  signal: Signal,
): Promise<RoundView> {
  if (version !== undefined) return wait(context, { round, version, waitMs }, signal);
  const deadline = performance.now() + waitMs;
  let view = await wait(context, { round, version: 0, waitMs: 0 });
  while (!needsItsAgent(view) && !signal.aborted && performance.now() < deadline) {
    view = await wait(context, { round, version: view.version, waitMs: deadline - performance.now() }, signal);
  }
  return view;
}
