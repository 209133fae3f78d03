// What is said above every page: any pause, who is signed in, and what there is to know about that sign-in.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { visible } from "../../src/text/visible.js";
import { PauseBanner } from "../limits/pause-banner.js";
import { linkTo, route } from "../state/route.js";
import { me, openedLink, signIn } from "../state/session.js";
import { recall, remember } from "../state/tab-storage.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { Text } from "../ui/text.js";

const DISMISSED = "password suggestion dismissed";

export function Identity(): VNode {
  return (
    <header class="identity" title={visible(me().name)}>
      <span>Signed in as </span>
      <strong>
        <Text>{me().name}</Text>
      </strong>
    </header>
  );
}

function PasswordSuggestion(): VNode | null {
  const [dismissed, setDismissed] = useState(() => recall<boolean>(DISMISSED));
  const { password } = me();
  if (dismissed || (password !== "none" && password !== "resettable") || route.value.section === "settings")
    return null;
  const dismiss = (): void => {
    remember(DISMISSED, true);
    setDismissed(true);
  };
  return (
    <p class="notice plain">
      <span>
        Your link worked once.{" "}
        <a href={linkTo("settings")}>{password === "none" ? "Set a password" : "Set a new password"}</a> to sign in
        again.
      </span>
      <Button kind="quiet" onPress={dismiss}>
        Not now
      </Button>
    </p>
  );
}

function OpenedLink(): VNode | null {
  const link = openedLink.value;
  const forget = (): void => {
    openedLink.value = undefined;
  };
  if (!link) return null;
  if ("problem" in link) {
    return (
      <p class="notice warn" role="alert">
        <Text>{`You are still signed in as ${me().name}, and this is that account’s inbox. ${link.problem}`}</Text>
        <Button kind="quiet" onPress={forget}>
          Dismiss
        </Button>
      </p>
    );
  }
  return (
    <Dialog
      title={`Sign in as ${visible(link.name)}?`}
      confirm={{ label: "Switch account", onPress: () => signIn({ token: link.token }) }}
      onClose={forget}
    >
      <p>
        <Text>{`You are signed in as ${me().name}, and this link is for ${link.name}. Switching uses it up, and changes every tab of this browser.`}</Text>
      </p>
    </Dialog>
  );
}

export function SessionNotices(): VNode {
  return (
    <section class="notices" aria-label="Notices">
      <PauseBanner />
      <OpenedLink />
      <PasswordSuggestion />
    </section>
  );
}
