import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Account, type Newcomer, rightsOf } from "../../src/core/access.js";
import { visible } from "../../src/text/visible.js";
import { linkWith, ShownOnce } from "../account/shown-once.js";
import { admin } from "../api/admin.js";
import { useAction } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import { Pending } from "../ui/empty.js";
import { Tag } from "../ui/facts.js";
import { Failure } from "../ui/failure.js";
import { Text } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { AdmitDialog } from "./admit-dialog.js";
import { Entry } from "./entry.js";
import { PersonDialog } from "./person-dialog.js";
import { PersonEntry } from "./person-entry.js";
import { useListing } from "./use-listing.js";

function matches(account: Account, search: string): boolean {
  const words = [account.name, account.slack, account.sso?.label, ...rightsOf(account).groups];
  return words.some((word) => word?.toLowerCase().includes(search.trim().toLowerCase()));
}

function NewcomerEntry(props: { newcomer: Newcomer; onAdmit: () => void; onDismiss: () => void }): VNode {
  const { id, label, verified, groups } = props.newcomer;
  const tags = (
    <>
      {!verified && <Tag tone="warn">Not verified</Tag>}
      {props.newcomer.admin && <Tag tone="good">Admin</Tag>}
    </>
  );
  const summary = [groups.join(", "), `Id ${id.slice(0, 8)}`].filter(Boolean).join(" · ");
  return (
    <Entry name={label} tags={tags} summary={<Text>{summary}</Text>}>
      <div class="buttons">
        <Button kind="quiet" onPress={props.onDismiss}>
          Dismiss
        </Button>
        <Button onPress={props.onAdmit}>Admit…</Button>
      </div>
    </Entry>
  );
}

export function PeopleView(): VNode {
  const { value, problem, reload } = useListing(admin.users);
  const action = useAction();
  const [search, setSearch] = useState("");
  const [adding, setAdding] = useState(false);
  const [admitting, setAdmitting] = useState<Newcomer>();
  const [link, setLink] = useState<{ name: string; url: string }>();
  if (!value) return <Pending what="list" problem={problem} retry={reload} />;

  const changed = (done: string): void => {
    toast(done);
    reload();
  };
  const run = (act: () => Promise<unknown>, done: string): void => action.run(() => act().then(() => changed(done)));
  const showLink = async (name: string): Promise<void> => setLink({ name, url: linkWith(await admin.link(name)) });
  const shown = value.users.filter((account) => matches(account, search));
  return (
    <>
      {value.newcomers.length > 0 && (
        <section>
          <h2>Waiting to be admitted</h2>
          <p class="muted">
            They came by single sign-on. Say whether each has an account already, so that nobody has two.
          </p>
          <ul class="entries">
            {value.newcomers.map((newcomer) => (
              <NewcomerEntry
                key={newcomer.id}
                newcomer={newcomer}
                onAdmit={() => setAdmitting(newcomer)}
                onDismiss={() => run(() => admin.dismiss(newcomer.id), `Dismissed ${newcomer.label}.`)}
              />
            ))}
          </ul>
        </section>
      )}
      <div class="admin-tools">
        <input
          type="search"
          aria-label="Find a person or group"
          placeholder="Name or group"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <Button kind="primary" onPress={() => setAdding(true)}>
          Add a person
        </Button>
      </div>
      <Failure problem={action.problem ?? problem} />
      {shown.length === 0 && <p class="muted">Nobody matches.</p>}
      <ul class="entries">
        {shown.map((account) => (
          <PersonEntry
            key={account.name}
            account={account}
            knownGroups={value.groups}
            onChanged={changed}
            onLink={() => showLink(account.name)}
          />
        ))}
      </ul>
      {adding && (
        <PersonDialog
          knownGroups={value.groups}
          onClose={() => setAdding(false)}
          onSave={async (name, account) => {
            await admin.add(name, account);
            setAdding(false);
            reload();
            action.run(() => showLink(name));
          }}
        />
      )}
      {admitting && (
        <AdmitDialog
          newcomer={admitting}
          users={value.users}
          onClose={() => setAdmitting(undefined)}
          onAdmit={async (as) => {
            const { name } = await admin.admit(admitting.id, as);
            setAdmitting(undefined);
            changed(`${admitting.label} can now sign in as ${name}.`);
          }}
        />
      )}
      {link && (
        <ShownOnce
          title={`Sign-in link for ${visible(link.name)}`}
          secret={link.url}
          onClose={() => setLink(undefined)}
        >
          It signs in whoever opens it, once, within a day. Send it to them alone. It is not shown again.
        </ShownOnce>
      )}
    </>
  );
}
