import { setTimeout as sleep } from "node:timers/promises";
import type { LedgerService } from "../ledger/service.js";
import type { Log } from "./options.js";

const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 30_000;
/** With many requests waiting, it looks less often. */
const PAUSE_PER_MS_OF_WORK = 200;

/** Warns once of each rule that the accounts could not meet, and once more when a request comes to wait on it. */
export async function logShortfalls(ledger: LedgerService, log: Log, signal: AbortSignal): Promise<void> {
  /** By rule and cause: whether a request had waited on it. */
  let warned = new Map<string, boolean>();
  for (let workMs = 0; ; ) {
    const pauseMs = Math.min(Math.max(MIN_PAUSE_MS, workMs * PAUSE_PER_MS_OF_WORK), MAX_PAUSE_MS);
    await sleep(pauseMs, undefined, { ref: false });
    if (signal.aborted) return;
    const started = performance.now();
    // The sweep reports a store that does not answer.
    const shortfalls = await ledger.shortfalls().catch(() => undefined);
    workMs = performance.now() - started;
    if (!shortfalls) continue;
    const now = new Map<string, boolean>();
    for (const shortfall of shortfalls) {
      const key = JSON.stringify([shortfall.rule, shortfall.cause]);
      now.set(key, shortfall.requests > 0 || warned.get(key) === true);
      if (now.get(key) !== warned.get(key)) log.warn({ ...shortfall }, "too few approvers for a rule");
    }
    warned = now;
  }
}
