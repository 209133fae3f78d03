import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { TEST_TOOL } from "../../src/core/queue.js";
import { api } from "../api/routes.js";
import { go, linkTo } from "../state/route.js";
import { me } from "../state/session.js";
import { useAction } from "../state/use-action.js";
import { useLoaded } from "../state/use-loaded.js";
import { Button } from "../ui/button.js";
import { Choice } from "../ui/choice.js";
import { Copyable } from "../ui/copy.js";
import { Empty } from "../ui/empty.js";
import { Failure } from "../ui/failure.js";
import { AGENT_KINDS, variablesFor } from "./snippets.js";

type Kind = keyof typeof AGENT_KINDS;

const LABELS = Object.fromEntries(Object.entries(AGENT_KINDS).map(([kind, { label }]) => [kind, label])) as Record<
  Kind,
  string
>;

function Steps(): VNode {
  const [kind, setKind] = useState<Kind>("coding");
  const { label, note, text } = AGENT_KINDS[kind];
  return (
    <ol>
      <li>
        <p>
          {me().admin ? <a href={linkTo("admin", "keys")}>Make a key</a> : "Ask an admin for a key in your name"}, and
          set these where the agent runs.
        </p>
        <Copyable name="the variables" text={variablesFor("YOUR_KEY")} />
        <p class="muted">An agent that shares this server’s store, as on the same machine, needs neither.</p>
      </li>
      <li>
        <p>Install Holdpoint there, as its README says, and put it in front of the agent.</p>
        <Choice label="Kind of agent" value={kind} options={LABELS} onChange={setKind} />
        <Copyable key={kind} name={`the sample for ${label}`} text={text} />
        <p class="muted">{note}</p>
      </li>
    </ol>
  );
}

/** The inbox while nothing waits. The steps are unfolded until an agent has made a call. */
export function EmptyInbox(): VNode {
  const action = useAction();
  const { value: isNew } = useLoaded(
    async () => (await api.history({ limit: 5 })).items.every(({ tool }) => tool === TEST_TOOL),
    () => false,
  );
  const sendTest = (): void => action.run(async () => go("requests", (await api.sendTestRequest()).id));
  return (
    <>
      <Empty icon="check" title="Nothing is waiting">
        <p>When an agent makes a call that needs you, it appears here at once.</p>
        <Button off={action.busy} onPress={sendTest}>
          Send a test request
        </Button>
        <Failure problem={action.problem} />
      </Empty>
      <details class="connect" open={isNew}>
        <summary>Connect an agent</summary>
        <Steps />
      </details>
    </>
  );
}
