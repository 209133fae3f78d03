import type { ComponentChildren, TargetedSubmitEvent, VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api/routes.js";
import { notificationPermission } from "../state/notify.js";
import { letterKeys, notifications, theme } from "../state/preferences.js";
import { checkSession, me, signOut } from "../state/session.js";
import { useAction } from "../state/use-action.js";
import { Button } from "../ui/button.js";
import { Choice } from "../ui/choice.js";
import { Dialog } from "../ui/dialog.js";
import { readSubmitted } from "../ui/form-dialog.js";
import { Text } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { linkWith, ShownOnce } from "./shown-once.js";

const ON_OR_OFF = { off: "Off", on: "On" };

const NOTIFICATION_NOTES = {
  default: "When a request arrives while this tab is in the background. They never show arguments.",
  denied: "This browser blocks them for this site. Allow them in its site settings first.",
  unsupported: "This browser offers none here. They need HTTPS, or localhost.",
};

function Setting({
  title,
  note,
  children,
}: {
  title: string;
  note: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="setting">
      <div>
        <h2>{title}</h2>
        <p class="muted">{note}</p>
      </div>
      {children}
    </div>
  );
}

function NotificationSetting(): VNode {
  const [permission, setPermission] = useState(notificationPermission);
  const choose = async (choice: "on" | "off"): Promise<void> => {
    notifications.value = choice;
    if (choice === "on" && (await Notification.requestPermission()) !== "granted") notifications.value = "off";
    setPermission(notificationPermission());
  };
  const blocked = permission === "denied" || permission === "unsupported";
  return (
    <Setting title="Notifications" note={NOTIFICATION_NOTES[blocked ? permission : "default"]}>
      <Choice
        label="Notifications"
        value={blocked ? "off" : notifications.value}
        options={ON_OR_OFF}
        disabled={blocked}
        onChange={choose}
      />
    </Setting>
  );
}

function PasswordSetting(): VNode {
  const action = useAction();
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    const [field, form] = [readSubmitted(event), event.currentTarget];
    action.run(async () => {
      await api.setPassword({ password: field("password"), current: field("current") || undefined });
      await checkSession();
      form.reset();
      toast("Your password is set.");
    });
  };
  return (
    <Setting title="Password" note="With one, you can sign in from any browser. Setting it ends your other sign-ins.">
      <form class="form" method="post" onSubmit={submit}>
        <input type="text" autocomplete="username" value={me().name} hidden readOnly />
        {me().password === "set" && (
          <label>
            Current password
            <input type="password" name="current" autocomplete="current-password" required />
          </label>
        )}
        <label>
          New password
          <input type="password" name="password" autocomplete="new-password" required />
        </label>
        <p class="error" role="alert">
          {action.problem?.message}
        </p>
        <button type="submit" class="button" aria-disabled={action.busy}>
          Set password
        </button>
      </form>
    </Setting>
  );
}

function TerminalSetting(): VNode {
  const action = useAction();
  const [link, setLink] = useState<string>();
  return (
    <Setting title="Terminal" note={action.problem?.message ?? "To answer requests with the holdpoint command."}>
      <Button onPress={() => action.run(async () => setLink(linkWith(await api.ownLink())))}>
        Sign a terminal in…
      </Button>
      {link && (
        <ShownOnce
          title="Run this in your terminal"
          secret={`holdpoint login '${link}'`}
          onClose={() => setLink(undefined)}
        >
          It works once, and signs that terminal in as you for a day.
        </ShownOnce>
      )}
    </Setting>
  );
}

export function SettingsPage(): VNode {
  const { name, admin, groups, password, sso } = me();
  const leaving = useAction();
  const [warning, setWarning] = useState(false);
  const hasNoWayBack = password === "none" || (password === "off" && !sso);
  const standing = `${name}${admin ? ", an admin" : ""}${groups.length > 0 ? `, in ${groups.join(", ")}` : ""}`;
  return (
    <main class="detail-pane">
      <header class="pane-head">
        <h1>Settings</h1>
      </header>
      <div class="detail-scroll">
        <div class="sheet settings">
          <Setting title="Account" note={<Text>{leaving.problem?.message ?? `Signed in as ${standing}.`}</Text>}>
            {password && (
              <Button onPress={() => (hasNoWayBack ? setWarning(true) : leaving.run(signOut))}>Sign out</Button>
            )}
            {warning && (
              <Dialog
                title="Sign out without a password?"
                confirm={{ label: "Sign out anyway", onPress: signOut }}
                onClose={() => setWarning(false)}
              >
                <p>
                  You signed in by a link, which worked once. To come back you will need{" "}
                  {password === "none"
                    ? "a new one from an admin, unless you set a password first"
                    : "single sign-on, or a new link"}
                  .
                </p>
              </Dialog>
            )}
          </Setting>
          {password && password !== "off" && <PasswordSetting />}
          <NotificationSetting />
          <Setting title="Appearance" note="For this browser.">
            <Choice
              label="Appearance"
              value={theme.value}
              options={{ system: "System", light: "Light", dark: "Dark" }}
              onChange={(choice) => {
                theme.value = choice;
              }}
            />
          </Setting>
          <Setting
            title="Single-key shortcuts"
            note="Such as J and K. Turn them off if they get in the way of speech input."
          >
            <Choice
              label="Single-key shortcuts"
              value={letterKeys.value}
              options={ON_OR_OFF}
              onChange={(choice) => {
                letterKeys.value = choice;
              }}
            />
          </Setting>
          {sso && <TerminalSetting />}
        </div>
      </div>
    </main>
  );
}
