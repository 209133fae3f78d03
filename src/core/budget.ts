// Budgets as people and models are told of them.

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
