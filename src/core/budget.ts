// Budgets as people and models are told of them.
import { formatDuration, formatExactly } from "./duration.js";

/** How much of one of a budget's totals is used. */
export interface BudgetUse {
  name: string;
  max: number;
  /** The rolling window. Absent: for ever. */
  perMs?: number;
  used: number;
  /** The value of `by`, as far as the reader may see it. */
  for?: string;
  /** The newest calls that use it, of those that the reader may see. */
  calls?: BudgetCall[];
}

export interface BudgetCall {
  id: string;
  tool: string;
  owner: string;
  thread: string;
  amount: number;
  at: string;
}

export interface BudgetTotal extends BudgetUse {
  id: string;
}

/** A budget on a call's card. `used` leaves the call itself out. */
export interface CardBudget extends BudgetUse {
  /** Absent where it could not be worked out. */
  amount?: number;
  over: boolean;
}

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
