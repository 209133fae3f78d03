import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../src/card/words.js";
import type { PauseScope } from "../../src/core/agent-pause.js";
import type { QueueEntry } from "../../src/core/queue.js";
import { describeScope } from "../../src/wording/pauses.js";
import { limits } from "../api/limits.js";
import { waiting } from "../state/lists.js";
import { me } from "../state/session.js";
import { Button } from "../ui/button.js";
import { Field, FormDialog } from "../ui/form-dialog.js";
import { Text } from "../ui/text.js";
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
    effect: "Every request of theirs is cancelled, with the rest of its turn. This cannot be undone.",
    async act(scope: PauseScope, reason?: string): Promise<string> {
      return `Withdrew ${counted((await limits.withdraw(scope, reason)).requests.length, "request")}.`;
    },
  },
};

/** A mistyped name stops nobody and an empty one stops everybody, so the dialog says what the names find. */
function describeReach(scope: PauseScope, entries: QueueEntry[]): string {
  const { agent, owner } = scope;
  const { length } = entries.filter(
    (entry) => (!owner || entry.owner === owner) && (!agent || entry.agents.includes(agent)),
  );
  const found = length > 0 || !agent ? `${counted(length, "such request")}` : "no request from an agent of that name";
  return `This applies to ${describeScope(scope)}. Your inbox has ${found}.`;
}

function StopDialog({ action, onClose }: { action: keyof typeof ACTIONS; onClose: () => void }): VNode {
  const { title, effect, act } = ACTIONS[action];
  const { admin, name } = me();
  const [agent, setAgent] = useState("");
  const [owner, setOwner] = useState("");
  const scope = { agent: agent.trim() || undefined, owner: admin ? owner.trim() || undefined : name };
  const entries = waiting.value?.entries ?? [];
  const submit = async (field: (name: string) => string): Promise<void> => {
    toast(await act(scope, field("reason") || undefined));
    onClose();
  };
  return (
    <FormDialog title={title} submit={action} onSubmit={submit} onClose={onClose}>
      <p>{effect}</p>
      <Field
        label="Agent"
        hint={`An agent’s or a key’s exact name. Empty: ${admin ? "any" : "all of yours"}.`}
        suggestions={entries.flatMap((entry) => entry.agents)}
        onInput={(event) => setAgent(event.currentTarget.value)}
      />
      {admin && (
        <Field
          label="Owner"
          hint="Only this person’s agents. Empty: anybody’s."
          suggestions={entries.map((entry) => entry.owner)}
          onInput={(event) => setOwner(event.currentTarget.value)}
        />
      )}
      {/* Without a required field, a held Enter key would open this dialog and withdraw every request. */}
      <Field
        label="Reason"
        name="reason"
        required={action === "Withdraw"}
        hint="The agents are told, and the audit trail keeps it."
      />
      <p class="remark warn" role="status">
        <Text>{describeReach(scope, entries)}</Text>
      </p>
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
