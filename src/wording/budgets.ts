import type { BudgetCall, BudgetUse, CardBudget } from "../core/budget.js";
import { formatDuration, formatExactly } from "../text/duration.js";

/** Such as `500 per 1d`. */
export function describeLimit({ max, perMs }: Pick<BudgetUse, "max" | "perMs">): string {
  return perMs === undefined ? `${max} in all` : `${max} per ${formatExactly(perMs)}`;
}

/** Such as `daily refunds for c-17: 450 of 500 per 1d used, and this call adds 100`. */
export function describeCardBudget(budget: CardBudget): string {
  const { name, used, amount, over } = budget;
  const lead = budget.for === undefined ? name : `${name} for ${budget.for}`;
  if (amount === undefined) return `${lead}: this call's share could not be worked out`;
  return `${lead}: ${used} of ${describeLimit(budget)} used, and this call adds ${amount}${over ? ", which is over" : ""}`;
}

export function describeBudgetCall({ amount, tool, owner, thread, at }: BudgetCall, now: number): string {
  return `${amount} by ${tool}, ${formatDuration(now - Date.parse(at))} ago, in ${owner}'s thread ${thread}`;
}
