import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PauseScope } from "../../src/core/agent-pause.js";
import { describeScope } from "../../src/wording/pauses.js";
import { Field, FormDialog } from "../admin/form-dialog.js";
import { limits } from "../api/limits.js";
import { me } from "../state/session.js";
import { Button } from "../ui/button.js";
import { toast } from "../ui/toast.js";

const ACTIONS = {
  Pause: {
    title: "Pause agents",
    effect: "None of their calls starts until you unpause. Calls that have started run on.",
    async act(scope: PauseScope, reason?: string): Promise<string> {
      return `Paused ${describeScope(await limits.pause(scope, reason))}.`;
    },
  },
  Withdraw: {
    title: "Withdraw open requests",
    effect: "Every round of theirs that waits for an answer is cancelled. This cannot be undone.",
    async act(scope: PauseScope, reason?: string): Promise<string> {
      const { length } = (await limits.withdraw(scope, reason)).requests;
      return `Withdrew ${length} ${length === 1 ? "request" : "requests"}.`;
    },
  },
};

function StopDialog({ action, onClose }: { action: keyof typeof ACTIONS; onClose: () => void }): VNode {
  const { title, effect, act } = ACTIONS[action];
  const { admin, name } = me();
  const submit = async (field: (name: string) => string): Promise<void> => {
    const scope = { agent: field("agent") || undefined, owner: admin ? field("owner") || undefined : name };
    toast(await act(scope, field("reason") || undefined));
    onClose();
  };
  return (
    <FormDialog title={title} submit={action} onSubmit={submit} onClose={onClose}>
      <p>{effect}</p>
      <Field
        label="Agent"
        name="agent"
        hint={`An agent’s or a key’s name. Empty: ${admin ? "any" : "all of yours"}.`}
      />
      {admin && <Field label="Owner" name="owner" hint="Only this person’s agents. Empty: anybody’s." />}
      <Field label="Reason" name="reason" hint="The agents are told, and the audit trail keeps it." />
    </FormDialog>
  );
}

export function StopAgents(): VNode {
  const [action, setAction] = useState<keyof typeof ACTIONS>();
  return (
    <section>
      <h2>Stop agents</h2>
      <p class="muted">A pause keeps every call from starting, even one that is allowed or approved.</p>
      <div class="buttons">
        <Button kind="danger" onPress={() => setAction("Pause")}>
          Pause…
        </Button>
        <Button onPress={() => setAction("Withdraw")}>Withdraw requests…</Button>
      </div>
      {action && <StopDialog action={action} onClose={() => setAction(undefined)} />}
    </section>
  );
}
