import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Key, KeyScope } from "../../src/core/access.js";
import { visible } from "../../src/text/visible.js";
import { purposeOf } from "../../src/wording/access.js";
import { ShownOnce } from "../account/shown-once.js";
import { admin } from "../api/admin.js";
import { variablesFor } from "../connect/snippets.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { Empty, Pending } from "../ui/empty.js";
import { Failure } from "../ui/failure.js";
import { Text } from "../ui/text.js";
import { Age } from "../ui/time.js";
import { toast } from "../ui/toast.js";
import { Entry } from "./entry.js";
import { KeyDialog } from "./key-dialog.js";
import { useListing } from "./use-listing.js";

export function KeysView(): VNode {
  const { value, problem, reload } = useListing(admin.keys);
  const [making, setMaking] = useState(false);
  const [made, setMade] = useState<Key & { key: string }>();
  const [revoking, setRevoking] = useState<string>();
  if (!value) return <Pending what="list" problem={problem} retry={reload} />;

  const make = async (name: string, scope: KeyScope): Promise<void> => {
    const key = await admin.createKey(name, scope);
    setMaking(false);
    setMade(key);
    reload();
  };
  const revoke = (name: string) => async (): Promise<void> => {
    await admin.revokeKey(name).finally(reload);
    toast(`Revoked ${name}.`);
  };
  return (
    <>
      <div class="admin-tools">
        <p class="muted">An agent submits and runs calls with a key. No key can decide.</p>
        <Button kind="primary" onPress={() => setMaking(true)}>
          Make a key
        </Button>
      </div>
      <Failure problem={problem} />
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
        <ShownOnce
          title={`The key ${visible(made.name)}`}
          secret={made.key}
          usage={
            made.scope === "metrics" ? undefined : { name: "the agent’s two variables", text: variablesFor(made.key) }
          }
          onClose={() => setMade(undefined)}
        >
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
