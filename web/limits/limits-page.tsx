import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { BudgetTotal } from "../../src/core/budget.js";
import { visible } from "../../src/text/visible.js";
import { describeLimit } from "../../src/wording/budgets.js";
import { limits, MAX_TOTALS } from "../api/limits.js";
import { me } from "../state/session.js";
import { useLoaded } from "../state/use-loaded.js";
import { Button } from "../ui/button.js";
import { Pending } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { Failure } from "../ui/failure.js";
import { Field, FormDialog } from "../ui/form-dialog.js";
import { Text } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { BudgetUseView } from "./budget-use.js";
import { StopAgents } from "./stop-agents.js";

function nameOf(total: BudgetTotal): string {
  return total.for === undefined ? total.name : `${total.name} for ${total.for}`;
}

function Total({ total, onReset }: { total: BudgetTotal; onReset: () => void }): VNode {
  const { used, max } = total;
  return (
    <li>
      <div>
        <div class="entry-name">
          <strong>
            <Text>{nameOf(total)}</Text>
          </strong>
          {used >= max && <Tag tone="warn">{used > max ? "Over" : "Used up"}</Tag>}
        </div>
        <p class="muted">{`${used} of ${describeLimit(total)}`}</p>
        <BudgetUseView budget={total} />
      </div>
      {me().admin && (
        <Button label={visible(`Reset ${nameOf(total)}`)} onPress={onReset}>
          Reset
        </Button>
      )}
    </li>
  );
}

function Totals(): VNode {
  const { value, problem, reload } = useLoaded(limits.budgets, ({ type }) => /^(call|budget)\./.test(type));
  const [resetting, setResetting] = useState<BudgetTotal>();
  if (!value) return <Pending what="list" problem={problem} retry={reload} />;
  const reset = (total: BudgetTotal) => async (field: (name: string) => string) => {
    await limits.reset(total.id, field("reason") || undefined).finally(reload);
    setResetting(undefined);
    toast(`Reset ${nameOf(total)}.`);
  };
  const { length } = value.totals;
  return (
    <section>
      <h2>Budgets</h2>
      {length === 0 && <p class="muted">Nothing is used of any budget. A policy sets them under “budgets”.</p>}
      {length > 0 && <p class="muted">Calls that still wait for approval may count too.</p>}
      {length === MAX_TOTALS && <p class="muted">{`These are the ${length} totals that were used last.`}</p>}
      <Failure problem={problem} />
      <ul class="entries">
        {value.totals.map((total) => (
          <Total key={total.id} total={total} onReset={() => setResetting(total)} />
        ))}
      </ul>
      {resetting && (
        <FormDialog
          title={`Reset ${nameOf(resetting)}?`}
          submit="Reset"
          onSubmit={reset(resetting)}
          onClose={() => setResetting(undefined)}
        >
          <p>{`It goes from ${resetting.used} to 0, so agents can use ${resetting.max} again.`}</p>
          <Field label="Reason" name="reason" hint="The audit trail keeps it." />
        </FormDialog>
      )}
    </section>
  );
}

export function LimitsPage(): VNode {
  return (
    <main class="detail-pane">
      <header class="pane-head">
        <h1>Limits</h1>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="detail-scroll" tabIndex={0} aria-label="Pauses and budgets">
        <div class="sheet admin limits">
          <StopAgents />
          <Totals />
        </div>
      </section>
    </main>
  );
}
