import type { VNode } from "preact";
import { go, route } from "../state/route.js";
import { me } from "../state/session.js";
import { Choice } from "../ui/choice.js";
import { Empty } from "../ui/empty.js";
import { ChangesView } from "./changes-view.js";
import { KeysView } from "./keys-view.js";
import { PeopleView } from "./people-view.js";

const VIEWS = { people: PeopleView, keys: KeysView, changes: ChangesView };
type Tab = keyof typeof VIEWS;

export function AdminPage(): VNode {
  if (!me().admin) {
    return (
      <main>
        <Empty icon="key" title="This page is for admins" />
      </main>
    );
  }
  // Where a host app signs people in, this server has no accounts.
  const tabs = { ...(me().password && { people: "People" }), keys: "Keys", changes: "Changes" } as Record<Tab, string>;
  const names = Object.keys(tabs) as Tab[];
  const tab = names.find((name) => name === route.value.id) ?? names[0] ?? "keys";
  const View = VIEWS[tab];
  return (
    <main class="detail-pane">
      <header class="pane-head admin-head">
        <h1>Admin</h1>
        <Choice label="Show" value={tab} options={tabs} onChange={(next) => go("admin", next)} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="detail-scroll" tabIndex={0} aria-label={tabs[tab]}>
        <div class="sheet admin">
          <View />
        </div>
      </section>
    </main>
  );
}
