import type { VNode } from "preact";
import type { BudgetUse, CardBudget } from "../../src/core/budget.js";
import { describeBudgetCall, describeCardBudget } from "../../src/wording/budgets.js";
import { now } from "../state/clock.js";
import { Fact } from "../ui/facts.js";
import { Text } from "../ui/text.js";

/** The bar repeats figures that stand beside it as text. `adding` is a waiting call's own share. */
export function BudgetUseView({ budget, adding = 0 }: { budget: BudgetUse; adding?: number }): VNode {
  const { used, max, calls = [] } = budget;
  const width = (amount: number): { width: string } => ({
    width: `${(100 * amount) / (Math.max(max, used + adding) || 1)}%`,
  });
  return (
    <>
      <div class={`budget-bar ${used + adding > max || used === max ? "warn" : ""}`} aria-hidden="true">
        <span style={width(used)} />
        <span class="adding" style={width(adding)} />
      </div>
      <ul class="budget-calls muted">
        {calls.map((call) => (
          <li key={call.id}>
            <a href={`#/history/${call.id}`}>
              <Text>{describeBudgetCall(call, now.value)}</Text>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}

export function CardBudgets({ budgets }: { budgets: CardBudget[] }): VNode {
  return (
    <Fact label="Budgets">
      {budgets.map((budget) => (
        <div class="card-budget">
          <Text>{describeCardBudget(budget)}</Text>
          {budget.amount !== undefined && <BudgetUseView budget={budget} adding={budget.amount} />}
        </div>
      ))}
    </Fact>
  );
}
