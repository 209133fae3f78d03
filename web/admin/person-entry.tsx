import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Account, rightsOf, type TriedChange } from "../../src/core/access.js";
import { visible } from "../../src/text/visible.js";
import { wayInOf } from "../../src/wording/access.js";
import { admin } from "../api/admin.js";
import { checkSession, me } from "../state/session.js";
import { useAction } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { Tag } from "../ui/facts.js";
import { Failure } from "../ui/failure.js";
import { Text } from "../ui/text.js";
import { Entry } from "./entry.js";
import { PersonDialog } from "./person-dialog.js";
import { ShortfallWarning } from "./shortfall-warning.js";

type Ending = "Disable" | "Remove" | "Unlink";

function endingsOf({ sso }: Account): Record<Ending, { text: string; done: string; change: TriedChange }> {
  return {
    Disable: {
      text: "They are signed out everywhere at once, and cannot sign in or decide until you enable them.",
      done: "Disabled",
      change: { disabled: true },
    },
    Remove: {
      text: `Their account and sign-ins end. What they decided stays in the history.${sso ? " The provider can sign them in again as somebody new, so to keep them out, disable them." : ""}`,
      done: "Removed",
      change: { removed: true },
    },
    Unlink: {
      text: "They are signed out, and single sign-on no longer leads to this account. A sign-in link lets them set a password.",
      done: "Unlinked",
      change: { sso: null },
    },
  };
}

interface Props {
  account: Account;
  knownGroups: string[];
  onChanged: (done: string) => void;
  onLink: () => Promise<void>;
}

export function PersonEntry({ account, knownGroups, onChanged, onLink }: Props): VNode {
  const { name, disabled, slack, sso } = account;
  // The account as it was on opening, so that a reload does not change the form.
  const [editing, setEditing] = useState<Account>();
  const [ending, setEnding] = useState<Ending>();
  const action = useAction();
  const rights = rightsOf(account);
  const isMe = name === me().name;
  const way = `Signs in by ${wayInOf(account)}${sso && sso.label !== name ? ` as ${sso.label}` : ""}`;
  const summary = [rights.groups.join(", "), !disabled && way, slack && `Slack ${slack}`].filter(Boolean).join(" · ");
  const tags = (
    <>
      {isMe && <Tag>You</Tag>}
      {rights.admin && <Tag tone="good">Admin</Tag>}
      {disabled && <Tag tone="bad">Disabled</Tag>}
    </>
  );
  const confirm = (next: Ending) => (): void => {
    setEditing(undefined);
    setEnding(next);
  };
  const endingButton = (label: Ending): VNode => (
    <Button kind="danger" onPress={confirm(label)}>
      {label}…
    </Button>
  );
  const apply = async (change: TriedChange, done: string): Promise<void> => {
    await (change.removed ? admin.remove(name) : admin.change(name, change));
    if (isMe) await checkSession();
    onChanged(`${done} ${name}.`);
  };
  const thenClose = (job: () => Promise<void>) => (): void => action.run(() => job().then(() => setEditing(undefined)));
  const chosen = ending && endingsOf(account)[ending];
  return (
    <Entry name={name} tags={tags} summary={<Text>{summary}</Text>}>
      <button type="button" class="button" aria-label={`Manage ${visible(name)}`} onClick={() => setEditing(account)}>
        Manage
      </button>
      {editing && (
        <PersonDialog
          account={editing}
          knownGroups={knownGroups}
          onClose={() => setEditing(undefined)}
          onSave={async (_, change) => {
            await apply(change, "Saved");
            setEditing(undefined);
          }}
        >
          <div class="more-actions">
            {disabled ? (
              <Button onPress={thenClose(() => apply({ disabled: false }, "Enabled"))}>Enable</Button>
            ) : (
              <Button onPress={thenClose(onLink)}>Sign-in link</Button>
            )}
            {!isMe && !disabled && endingButton("Disable")}
            {!isMe && sso && endingButton("Unlink")}
            {!isMe && endingButton("Remove")}
          </div>
          <Failure problem={action.problem} />
        </PersonDialog>
      )}
      {chosen && (
        <Dialog
          title={`${ending} ${visible(name)}?`}
          confirm={{ label: ending, onPress: () => apply(chosen.change, chosen.done) }}
          onClose={() => setEnding(undefined)}
        >
          <p>{chosen.text}</p>
          <ShortfallWarning name={name} change={chosen.change} />
        </Dialog>
      )}
    </Entry>
  );
}
