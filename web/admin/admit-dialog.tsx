import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Account, Admission, Newcomer } from "../../src/core/access.js";
import { visible } from "../../src/text/visible.js";
import { Field, FormDialog } from "../ui/form-dialog.js";
import { Text } from "../ui/text.js";

/** No account's name has a colon. */
const NEW = ":new";

interface Props {
  newcomer: Newcomer;
  users: Account[];
  onAdmit: (as: Admission) => Promise<void>;
  onClose: () => void;
}

export function AdmitDialog({ newcomer: { id, label, verified }, users, onAdmit, onClose }: Props): VNode {
  // Nothing is chosen for them: a wrong guess gives away an account, or gives somebody two votes.
  const [choice, choose] = useState("");
  const replaced = users.find(({ name }) => name === choice)?.sso?.label;
  return (
    <FormDialog
      title={`Who is ${label}?`}
      submit="Admit"
      onSubmit={(field) => onAdmit(choice === NEW ? { name: field("name") } : { account: choice })}
      onClose={onClose}
    >
      {!verified && (
        <p class="remark warn">
          The provider has not verified this name. Ask the person whether their sign-in page showed the id{" "}
          {id.slice(0, 8)}.
        </p>
      )}
      <label>
        Their account
        <select required value={choice} onChange={(event) => choose(event.currentTarget.value)}>
          <option value="">Choose…</option>
          <option value={NEW}>A new one: they have none here</option>
          {users.map(({ name }) => (
            <option key={name} value={name}>
              {visible(name)}
            </option>
          ))}
        </select>
      </label>
      {choice === NEW && (
        <Field
          label="Name"
          name="name"
          required
          defaultValue={verified ? label : ""}
          hint="As rules and agents name them."
        />
      )}
      {choice !== "" && choice !== NEW && (
        <p class="muted">
          <Text>{`They get all the rights of ${choice}, in place of ${replaced ?? "whoever has its password"}.`}</Text>
        </p>
      )}
    </FormDialog>
  );
}
