import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Account, NewAccount } from "../../src/core/access.js";
import { splitGroups } from "../../src/wording/access.js";
import { me } from "../state/session.js";
import { Field, FormDialog } from "../ui/form-dialog.js";
import { Text } from "../ui/text.js";
import { ShortfallWarning } from "./shortfall-warning.js";

interface Props {
  /** None for a new person. */
  account?: Account;
  /** Those that people are in, or that rules name. */
  knownGroups: string[];
  /** Given only the fields that were changed, so that it undoes nothing that another admin did meanwhile. */
  onSave: (name: string, change: NewAccount) => Promise<void>;
  onClose: () => void;
  children?: ComponentChildren;
}

function GroupPicker({
  offered,
  chosen,
  onChange,
}: {
  offered: string[];
  chosen: string[];
  onChange: (groups: string[]) => void;
}): VNode {
  return (
    <fieldset class="group-picker">
      <legend>Groups</legend>
      {offered.map((group) => (
        <label key={group} class="check">
          <input
            type="checkbox"
            checked={chosen.includes(group)}
            onChange={() =>
              onChange(chosen.includes(group) ? chosen.filter((each) => each !== group) : [...chosen, group])
            }
          />
          <Text>{group}</Text>
        </label>
      ))}
    </fieldset>
  );
}

export function PersonDialog({ account, knownGroups, onSave, onClose, children }: Props): VNode {
  const { admin: wasAdmin = false, groups: before = [], slack = "", sso } = account ?? {};
  const [groups, setGroups] = useState(before);
  const [admin, setAdmin] = useState(wasAdmin);
  const isMe = account?.name === me().name;
  const offered = [...new Set([...knownGroups, ...before])].sort();
  const rightsWith = (all: string[]): NewAccount => ({
    ...(admin !== wasAdmin && { admin }),
    ...(all.toSorted().join() !== before.toSorted().join() && { groups: all }),
  });
  const save = (field: (name: string) => string): Promise<void> =>
    onSave(account?.name ?? field("name"), {
      ...rightsWith([...groups, ...splitGroups(field("groups"))]),
      ...(field("slack") !== slack && { slack: field("slack") || null }),
    });
  const provided = sso?.groups.length ? ` The provider adds ${sso.groups.join(", ")}.` : "";
  return (
    <FormDialog
      title={account?.name ?? "Add a person"}
      submit={account ? "Save" : "Add"}
      onSubmit={save}
      onClose={onClose}
    >
      {!account && (
        <Field label="Name" name="name" required hint="As rules and agents name them. It cannot be changed." />
      )}
      {offered.length > 0 && <GroupPicker offered={offered} chosen={groups} onChange={setGroups} />}
      <Field
        label="New groups"
        name="groups"
        hint={<Text>{`With commas between. A rule’s approvers may name them.${provided}`}</Text>}
      />
      <Field
        label="Slack member id"
        name="slack"
        defaultValue={slack}
        hint="Such as U012AB3CD, to decide from Slack."
      />
      <div class="field-with-hint">
        <label class="check">
          <input type="checkbox" checked={admin} disabled={isMe} onChange={() => setAdmin(!admin)} />
          Admin
        </label>
        <p class="muted">
          {isMe ? "Only another admin can change this." : "Manages people and keys, and decides for any owner."}
          {sso?.admin && " The provider’s groups make this account an admin in any case."}
        </p>
      </div>
      {account && <ShortfallWarning name={account.name} change={rightsWith(groups)} />}
      {children}
    </FormDialog>
  );
}
