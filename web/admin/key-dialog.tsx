import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { KeyScope } from "../../src/core/access.js";
import { visible } from "../../src/text/visible.js";
import { admin } from "../api/admin.js";
import { me } from "../state/session.js";
import { useLoaded } from "../state/use-loaded.js";
import { Choice } from "../ui/choice.js";
import { Field, FormDialog } from "../ui/form-dialog.js";

const USES = { owner: "One owner", "any-owner": "Any owner", metrics: "Metrics" };
const USE_NOTES = {
  owner: "For an agent that works for one person.",
  "any-owner": "For an app that runs agents for many people. It can read every owner’s calls.",
  metrics: "For Prometheus. It reads /metrics and nothing else.",
};
/** No account's name has a colon. */
const OTHER = ":other";

/** Where a host app signs people in, this server has no accounts, so only the admin's own name is known. */
async function loadOwners(): Promise<string[]> {
  if (!me().password) return [me().name];
  return (await admin.users()).users.filter(({ disabled }) => !disabled).map(({ name }) => name);
}

interface Props {
  onMake: (name: string, scope: KeyScope) => Promise<void>;
  onClose: () => void;
}

export function KeyDialog({ onMake, onClose }: Props): VNode {
  const [scope, setScope] = useState<KeyScope["scope"]>("owner");
  const [owner, setOwner] = useState(me().name);
  const { value: owners = [me().name] } = useLoaded(loadOwners, () => false);
  const make = (field: (name: string) => string): Promise<void> =>
    onMake(field("name"), scope === "owner" ? { scope, owner: owner === OTHER ? field("owner") : owner } : { scope });
  return (
    <FormDialog title="Make a key" submit="Make" onSubmit={make} onClose={onClose}>
      <Field label="Name" name="name" required hint="Such as support-bot." />
      <div class="field-with-hint">
        <Choice label="Use" value={scope} options={USES} onChange={setScope} />
        <p class="muted">{USE_NOTES[scope]}</p>
      </div>
      {scope === "owner" && (
        <label>
          Owner
          <select value={owner} onChange={(event) => setOwner(event.currentTarget.value)}>
            {owners.map((name) => (
              <option key={name} value={name}>
                {visible(name)}
              </option>
            ))}
            <option value={OTHER}>Somebody else…</option>
          </select>
        </label>
      )}
      {scope === "owner" && owner === OTHER && (
        <Field
          label="Who"
          name="owner"
          required
          hint="Until somebody signs in by exactly this name, only admins see the requests."
        />
      )}
    </FormDialog>
  );
}
