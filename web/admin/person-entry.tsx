import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Account, rightsOf } from "../../src/core/access.js";
import { wayInOf } from "../../src/core/access-words.js";
import { visible } from "../../src/core/visible.js";
import { admin } from "../api/admin.js";
import { checkSession, me } from "../state/session.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { Tag } from "../ui/facts.js";
import { Text } from "../ui/text.js";
import { Entry } from "./entry.js";
import { PersonDialog } from "./person-dialog.js";

type Ending = "Disable" | "Remove" | "Unlink";

function endingsOf({
  name,
  sso,
}: Account): Record<Ending, { text: string; done: string; act: () => Promise<unknown> }> {
  return {
    Disable: {
      text: "They are signed out everywhere at once, and cannot sign in or decide until you enable them.",
      done: "Disabled",
      act: () => admin.change(name, { disabled: true }),
    },
    Remove: {
      text: `Their account and sign-ins end. What they decided stays in the history.${sso ? " The provider can sign them in again as somebody new, so to keep them out, disable them." : ""}`,
      done: "Removed",
      act: () => admin.remove(name),
    },
    Unlink: {
      text: "They are signed out, and single sign-on no longer leads to this account. A sign-in link lets them set a password.",
      done: "Unlinked",
      act: () => admin.change(name, { sso: null }),
    },
  };
}

interface Props {
  account: Account;
  /** Runs a change for which no dialog stays open. */
  run: (act: () => Promise<unknown>, done: string) => void;
  onChanged: (done: string) => void;
  onLink: () => void;
}

export function PersonEntry({ account, run, onChanged, onLink }: Props): VNode {
  const { name, disabled, slack, sso } = account;
  // The account as it was on opening, so that a reload moves nothing under the admin's hands.
  const [editing, setEditing] = useState<Account>();
  const [ending, setEnding] = useState<Ending>();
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
  const leaving = (next: () => void) => (): void => {
    setEditing(undefined);
    next();
  };
  const ender = (label: Ending): VNode => (
    <Button kind="danger" onPress={leaving(() => setEnding(label))}>
      {label}…
    </Button>
  );
  const enable = (): void => run(() => admin.change(name, { disabled: false }), `Enabled ${name}.`);
  const chosen = ending && endingsOf(account)[ending];
  return (
    <Entry name={name} tags={tags} summary={<Text>{summary}</Text>}>
      <button type="button" class="button" aria-label={`Manage ${visible(name)}`} onClick={() => setEditing(account)}>
        Manage
      </button>
      {editing && (
        <PersonDialog
          account={editing}
          onClose={() => setEditing(undefined)}
          onSave={async (_, change) => {
            await admin.change(name, change);
            if (isMe) await checkSession();
            setEditing(undefined);
            onChanged(`Saved ${name}.`);
          }}
        >
          <div class="more-actions">
            {disabled ? (
              <Button onPress={leaving(enable)}>Enable</Button>
            ) : (
              <Button onPress={leaving(onLink)}>Sign-in link</Button>
            )}
            {!isMe && !disabled && ender("Disable")}
            {!isMe && sso && ender("Unlink")}
            {!isMe && ender("Remove")}
          </div>
        </PersonDialog>
      )}
      {chosen && (
        <Dialog
          title={`${ending} ${visible(name)}?`}
          confirm={{ label: ending, onPress: () => run(chosen.act, `${chosen.done} ${name}.`) }}
          onClose={() => setEnding(undefined)}
        >
          <p>{chosen.text}</p>
        </Dialog>
      )}
    </Entry>
  );
}
