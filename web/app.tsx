import { effect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { describeError } from "../src/core/errors.js";
import { Identity, SessionNotices } from "./account/session-notices.js";
import { SettingsPage } from "./account/settings-page.js";
import { ShortcutsDialog } from "./account/shortcuts-dialog.js";
import { SignIn } from "./account/sign-in.js";
import { AdminPage } from "./admin/admin-page.js";
import { GrantsPage } from "./grants/grants-page.js";
import { HistoryPage, searchHistory } from "./history/history-page.js";
import { InsightsPage } from "./insights/insights-page.js";
import { LimitsPage } from "./limits/limits-page.js";
import logo from "./logo.svg";
import { InboxPage } from "./queue/inbox-page.js";
import { followRefusedEdits } from "./requests/drafts.js";
import { followActivity } from "./state/activity.js";
import { counts, queue, title, unknownCalls } from "./state/lists.js";
import { followForNotifications } from "./state/notify.js";
import { go, linkTo, route, type Section } from "./state/route.js";
import { access, checkSession, me } from "./state/session.js";
import { useShortcuts } from "./state/shortcuts.js";
import { Button } from "./ui/button.js";
import { Empty, Pending } from "./ui/empty.js";
import { Icon, type IconName } from "./ui/icon.js";
import { Toasts } from "./ui/toast.js";
import { UnknownPage } from "./unknown/unknown-page.js";

const PAGES: Record<Section, { label: string; icon: IconName; Page: () => VNode; count?: () => number }> = {
  requests: { label: "Inbox", icon: "inbox", Page: InboxPage, count: () => counts.value.requests },
  unknown: { label: "Unknown", icon: "unknown", Page: UnknownPage, count: () => counts.value.unknown },
  history: { label: "History", icon: "clock", Page: HistoryPage },
  grants: { label: "Grants", icon: "shield", Page: GrantsPage },
  insights: { label: "Insights", icon: "chart", Page: InsightsPage },
  limits: { label: "Limits", icon: "gauge", Page: LimitsPage },
  settings: { label: "Settings", icon: "person", Page: SettingsPage },
  admin: { label: "Admin", icon: "key", Page: AdminPage },
};
const SECTIONS = Object.keys(PAGES) as Section[];

function Navigation(): VNode {
  const [helping, setHelping] = useState(false);
  const sections = SECTIONS.filter((section) => section !== "admin" || me().admin);
  useShortcuts({
    ...Object.fromEntries(sections.map((section, index) => [index + 1, () => go(section)])),
    "/": searchHistory,
    "?": () => setHelping(true),
  });
  return (
    <nav class="nav" aria-label="Sections">
      <span class="brand">
        <img src={logo} alt="" width={24} height={24} />
        <span>Holdpoint</span>
      </span>
      {sections.map((section) => {
        const { label, icon, count } = PAGES[section];
        return (
          <a
            key={section}
            class={section}
            href={linkTo(section)}
            aria-current={route.value.section === section ? "page" : undefined}
          >
            <Icon name={icon} />
            <span>{label}</span>
            {count && count() > 0 && <span class="count">{count()}</span>}
          </a>
        );
      })}
      <button type="button" onClick={() => setHelping(true)}>
        <Icon name="keyboard" />
        <span>Shortcuts</span>
      </button>
      {helping && <ShortcutsDialog onClose={() => setHelping(false)} />}
    </nav>
  );
}

/** A card that cannot be drawn whole is not drawn at all, and so cannot be approved. */
function CurrentPage(): VNode {
  const [error, reset] = useErrorBoundary();
  const { Page } = PAGES[route.value.section];
  useEffect(() => (error ? reset : undefined), [error, route.value]);
  if (!error) return <Page />;
  return (
    <main class="gate">
      <Empty icon="warning" title="This page could not be drawn">
        <p role="alert">{describeError(error)}</p>
        <Button onPress={() => location.reload()}>Reload</Button>
      </Empty>
    </main>
  );
}

function SignedIn(): VNode {
  useEffect(() => {
    const stops = [
      queue.follow(),
      unknownCalls.follow(),
      followActivity(),
      followRefusedEdits(),
      ...followForNotifications(),
      effect(() => {
        document.title = title.value;
      }),
    ];
    return () => {
      for (const stop of stops) stop();
      document.title = "Holdpoint";
    };
  }, []);
  return (
    <div class="shell">
      <Navigation />
      <Identity />
      <SessionNotices />
      <CurrentPage />
      <Toasts />
    </div>
  );
}

export function App(): VNode {
  const current = access.value;
  if (current.state === "in") return <SignedIn />;
  if (current.state === "out") return <SignIn note={current.note} />;
  return (
    <main class="gate">
      <Pending
        what="inbox"
        problem={current.state === "failed" ? current.problem : undefined}
        retry={() => checkSession()}
      />
    </main>
  );
}
