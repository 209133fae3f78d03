import { setTimeout as sleep } from "node:timers/promises";
import type { Signal } from "../core/halt.js";
import type { LedgerContext } from "../ledger/context.js";
import { findShortfalls } from "../ledger/inbox/shortfalls.js";
import type { Log } from "./app.js";

const LEAST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
/** With many requests waiting, it looks less often. */
const PAUSE_PER_MS_OF_WORK = 200;

/** Warns once of each rule that the accounts could not meet, and once more when a request comes to wait on it. */
export async function logShortfalls({ store, policy }: LedgerContext, log: Log, signal: Signal): Promise<void> {
  let told = new Set<string>();
  for (let workMs = 0; ; ) {
    const pauseMs = Math.min(Math.max(LEAST_PAUSE_MS, workMs * PAUSE_PER_MS_OF_WORK), LONGEST_PAUSE_MS);
    await sleep(pauseMs, undefined, { ref: false });
    if (signal.aborted) return;
    const started = performance.now();
    // The sweep reports a store that does not answer.
    const shortfalls = await findShortfalls(store, await policy()).catch(() => undefined);
    workMs = performance.now() - started;
    if (!shortfalls) continue;
    const now = new Map(shortfalls.map((each) => [JSON.stringify([each.rule, each.cause, each.requests > 0]), each]));
    for (const [key, shortfall] of now) if (!told.has(key)) log.warn({ ...shortfall }, "too few approvers for a rule");
    told = new Set(now.keys());
  }
}
