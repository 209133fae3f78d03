import { setTimeout } from "node:timers/promises";
import { hasCode } from "../core/errors.js";
import type { RoundView, Settlement } from "../core/ledger.js";
import { pause } from "../core/pause.js";
import type { GateParts } from "./parts.js";

const AGAIN_MS = 250;
const LATER_MS = 1000;

export type Undelivered = Omit<Settlement, "deliver">;

function mayPass(error: unknown): boolean {
  return hasCode(error, "store_unavailable");
}

/** For a result that no caller waits for. If the gate closes first, the call stays unknown, which is still true. */
export async function settleWhenPossible({ ledger, closing }: GateParts, settlement: Undelivered): Promise<void> {
  do {
    try {
      await ledger.settle({ ...settlement, deliver: false });
      return;
    } catch (error) {
      if (!mayPass(error)) return;
      await setTimeout(LATER_MS, undefined, { ref: false });
    }
  } while (!closing.aborted);
}

/** The effect has happened by now, so a store that is briefly away is waited for, as long as the lease could last. */
export async function settle(parts: GateParts, settlement: Undelivered, gone?: AbortSignal): Promise<RoundView> {
  const deadline = performance.now() + parts.leaseMs;
  for (;;) {
    try {
      return await parts.ledger.settle({ deliver: !gone?.aborted, ...settlement });
    } catch (error) {
      if (!mayPass(error) || parts.abandoning.aborted) throw error;
      if (performance.now() > deadline) {
        void settleWhenPossible(parts, settlement);
        throw error;
      }
      await pause(AGAIN_MS, parts.abandoning);
    }
  }
}
