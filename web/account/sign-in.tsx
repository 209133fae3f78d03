import type { TargetedSubmitEvent, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { SignInMethods } from "../../src/core/api.js";
import { SSO_REFUSALS, type SsoRefusal } from "../../src/wording/access.js";
import { api } from "../api/routes.js";
import logo from "../logo.svg";
import { route, setQuery } from "../state/route.js";
import { signIn } from "../state/session.js";
import { useAction } from "../state/use-action.js";
import { readSubmitted } from "../ui/form-dialog.js";

/** Why single sign-on refused the person. The code is removed from the URL, so that it is shown only once. */
function takeSsoRefusal(): string | undefined {
  const { sso: code = "", id = "" } = route.peek().query;
  if (!Object.hasOwn(SSO_REFUSALS, code)) return undefined;
  setQuery({ sso: "", id: "" });
  return `${SSO_REFUSALS[code as SsoRefusal]}${/^[\da-f]{8}$/.test(id) ? ` Your id is ${id}.` : ""}`;
}

function PasswordForm({ primary }: { primary: boolean }): VNode {
  const action = useAction();
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    const field = readSubmitted(event);
    action.run(() => signIn({ name: field("name").trim(), password: field("password") }));
  };
  return (
    <form class="form" method="post" onSubmit={submit}>
      <label>
        Name
        <input type="text" name="name" autocomplete="username" autocapitalize="off" spellcheck={false} required />
      </label>
      <label>
        Password
        <input type="password" name="password" autocomplete="current-password" required />
      </label>
      <p class="error" role="alert">
        {action.problem?.message}
      </p>
      <button type="submit" class={primary ? "button primary" : "button"} aria-disabled={action.busy}>
        Sign in
      </button>
      {primary && (
        <p class="muted">
          No password? An admin can give you a link that signs you in. So can <code>holdpoint users link NAME</code>, on
          the server’s machine.
        </p>
      )}
    </form>
  );
}

function Methods({ password, sso }: SignInMethods): VNode {
  if (!password && !sso) return <p>Sign in to the app that this inbox is part of, and then reload this page.</p>;
  const to = [route.value.section, route.value.id].filter(Boolean).join("/");
  return (
    <>
      {sso && (
        <a class="button primary" href={`${sso.url}?${new URLSearchParams({ to })}`}>
          Sign in with {sso.label}
        </a>
      )}
      {sso && password && <p class="or muted">or</p>}
      {password && <PasswordForm primary={!sso} />}
    </>
  );
}

export function SignIn({ note }: { note?: string }): VNode {
  const [refusal] = useState(takeSsoRefusal);
  const [methods, setMethods] = useState<SignInMethods>();
  // If the server cannot be reached, the password form is shown, and reports that when it is sent.
  useEffect(() => void api.signInMethods().then(setMethods, () => setMethods({ password: true })), []);
  return (
    <main class="gate">
      {methods && (
        <div class="form">
          <img src={logo} alt="" width={40} height={40} />
          <h1>Sign in to Holdpoint</h1>
          {(note ?? refusal) && (
            <p class="remark warn" role="alert">
              {note ?? refusal}
            </p>
          )}
          <Methods {...methods} />
        </div>
      )}
    </main>
  );
}
