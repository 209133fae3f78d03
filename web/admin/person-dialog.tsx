import type { ComponentChildren, VNode } from "preact";
import type { Account, NewAccount } from "../../src/core/access.js";
import { splitGroups } from "../../src/core/access-words.js";
import { me } from "../state/session.js";
import { Text } from "../ui/text.js";
import { Field, FormDialog } from "./form-dialog.js";

interface Props {
  /** None for a new person. */
  account?: Account;
  /** Given only the fields that were changed, so that it undoes nothing that another admin did meanwhile. */
  onSave: (name: string, change: NewAccount) => Promise<void>;
  onClose: () => void;
  children?: ComponentChildren;
}

export function PersonDialog({ account, onSave, onClose, children }: Props): VNode {
  const { admin = false, groups = [], slack = "", sso } = account ?? {};
  const isMe = account?.name === me().name;
  const save = (field: (name: string) => string): Promise<void> =>
    onSave(account?.name ?? field("name"), {
      ...(!isMe && Boolean(field("admin")) !== admin && { admin: !admin }),
      ...(field("groups") !== groups.join(", ") && { groups: splitGroups(field("groups")) }),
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
      <Field
        label="Groups"
        name="groups"
        defaultValue={groups.join(", ")}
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
          <input type="checkbox" name="admin" defaultChecked={admin} disabled={isMe} />
          Admin
        </label>
        <p class="muted">
          {isMe ? "Only another admin can change this." : "Manages people and keys, and decides for any owner."}
          {sso?.admin && " The provider’s groups make this account an admin in any case."}
        </p>
      </div>
      {children}
    </FormDialog>
  );
}
