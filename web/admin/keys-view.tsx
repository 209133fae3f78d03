import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { KeyScope } from "../../src/core/access.js";
import { purposeOf } from "../../src/core/access-words.js";
import { visible } from "../../src/core/visible.js";
import { ShownOnce } from "../account/shown-once.js";
import { admin } from "../api/admin.js";
import { me } from "../state/session.js";
import { useAction } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import { Choice } from "../ui/choice.js";
import { Dialog } from "../ui/dialog.js";
import { Empty, Pending } from "../ui/empty.js";
import { Text } from "../ui/text.js";
import { Age } from "../ui/time.js";
import { toast } from "../ui/toast.js";
import { Entry, Failure } from "./entry.js";
import { Field, FormDialog } from "./form-dialog.js";
import { useListing } from "./use-listing.js";

const USES = { owner: "One owner", "any-owner": "Any owner", metrics: "Metrics" };
const USE_NOTES = {
  owner: "For an agent that works for one person.",
  "any-owner": "For an app that runs agents for many people. It can read every owner’s calls.",
  metrics: "For Prometheus. It reads /metrics and nothing else.",
};

function KeyDialog(props: { onMake: (name: string, scope: KeyScope) => Promise<void>; onClose: () => void }): VNode {
  const [scope, setScope] = useState<KeyScope["scope"]>("owner");
  return (
    <FormDialog
      title="Make a key"
      submit="Make"
      onSubmit={(field) =>
        props.onMake(field("name"), scope === "owner" ? { scope, owner: field("owner") } : { scope })
      }
      onClose={props.onClose}
    >
      <Field label="Name" name="name" required hint="Such as support-bot." />
      <div class="field-with-hint">
        <Choice label="Use" value={scope} options={USES} onChange={setScope} />
        <p class="muted">{USE_NOTES[scope]}</p>
      </div>
      {scope === "owner" && (
        <Field
          label="Owner"
          name="owner"
          required
          defaultValue={me().name}
          hint="Exactly the name that they have here."
        />
      )}
    </FormDialog>
  );
}

export function KeysView(): VNode {
  const { value, problem, reload } = useListing(admin.keys);
  const action = useAction();
  const [making, setMaking] = useState(false);
  const [made, setMade] = useState<{ name: string; key: string }>();
  const [revoking, setRevoking] = useState<string>();
  if (!value) return <Pending what="list" problem={problem} retry={reload} />;

  const make = async (name: string, scope: KeyScope): Promise<void> => {
    const key = await admin.createKey(name, scope);
    setMaking(false);
    setMade(key);
    reload();
  };
  const revoke = (name: string) => (): void =>
    action.run(async () => {
      await admin.revokeKey(name).finally(reload);
      toast(`Revoked ${name}.`);
    });
  return (
    <>
      <div class="admin-tools">
        <p class="muted">An agent submits and runs calls with a key. No key can decide.</p>
        <Button kind="primary" onPress={() => setMaking(true)}>
          Make a key
        </Button>
      </div>
      <Failure problem={action.problem ?? problem} />
      {value.keys.length === 0 && <Empty icon="key" title="There are no keys" />}
      <ul class="entries">
        {value.keys.map((key) => (
          <Entry
            key={key.name}
            name={key.name}
            summary={
              <>
                <Text>{`It ${purposeOf(key)}`}</Text> · Made <Age at={key.createdAt} phrase />
              </>
            }
          >
            <button
              type="button"
              class="button danger"
              aria-label={`Revoke ${visible(key.name)}`}
              onClick={() => setRevoking(key.name)}
            >
              Revoke
            </button>
          </Entry>
        ))}
      </ul>
      {making && <KeyDialog onMake={make} onClose={() => setMaking(false)} />}
      {made && (
        <ShownOnce title={`The key ${visible(made.name)}`} secret={made.key} onClose={() => setMade(undefined)}>
          Keep it now. It is not shown again.
        </ShownOnce>
      )}
      {revoking !== undefined && (
        <Dialog
          title={`Revoke ${visible(revoking)}?`}
          confirm={{ label: "Revoke", onPress: revoke(revoking) }}
          onClose={() => setRevoking(undefined)}
        >
          <p>Whatever uses this key is refused from now on. This cannot be undone.</p>
        </Dialog>
      )}
    </>
  );
}
