// Budgets' totals in memory, for a policy's tests, a check and a replay. None of those touches a stored total.
import type { Verdict } from "../core/policy.js";
import { type Charge, weighed, withOverruns } from "./budgets.js";

interface Total {
  used: bigint;
  /** The shares that have a window, oldest first. The first `expired` of them no longer count. */
  shares: { amount: bigint; expiresAt: number }[];
  expired: number;
}

/** Calls must come in the order of their times. */
export class TrialTotals {
  readonly #totals = new Map<string, Total>();

  weigh(verdict: Verdict, given: Charge[] = [], now: number): { verdict: Verdict; charges: Charge[] } {
    const charges = given.map((charge) => weighed(charge, (id) => this.#used(id, now)));
    return { verdict: withOverruns(verdict, charges), charges };
  }

  /** A call that two budgets of one name select has one share of their total. */
  spend(charges: Charge[] = [], now: number): void {
    for (const [id, { share, perMs }] of new Map(charges.map((charge) => [charge.share?.total, charge]))) {
      if (id === undefined || !share) continue;
      const total = this.#totals.get(id) ?? { used: 0n, shares: [], expired: 0 };
      this.#totals.set(id, total);
      total.used += BigInt(share.amount);
      if (perMs !== undefined) total.shares.push({ amount: BigInt(share.amount), expiresAt: now + perMs });
    }
  }

  #used(id: string, now: number): bigint {
    const total = this.#totals.get(id);
    if (!total) return 0n;
    for (
      let share = total.shares[total.expired];
      share && share.expiresAt <= now;
      share = total.shares[++total.expired]
    )
      total.used -= share.amount;
    return total.used;
  }
}
