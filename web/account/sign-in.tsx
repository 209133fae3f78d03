import type { TargetedSubmitEvent, VNode } from "preact";
import logo from "../logo.svg";
import { signIn } from "../state/session.js";
import { useAction } from "../state/use-action.js";

/** Reads a form's fields by name, in place of sending it. */
export function submitted(event: TargetedSubmitEvent<HTMLFormElement>): (name: string) => string {
  event.preventDefault();
  const data = new FormData(event.currentTarget);
  return (name) => String(data.get(name) ?? "");
}

export function SignIn({ note }: { note?: string }): VNode {
  const action = useAction();
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    const field = submitted(event);
    action.run(() => signIn({ name: field("name").trim(), password: field("password") }));
  };
  return (
    <main class="gate">
      <form class="form" method="post" onSubmit={submit}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Holdpoint</h1>
        {note && <p class="remark warn">{note}</p>}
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
        <button type="submit" class="button primary" aria-disabled={action.busy}>
          Sign in
        </button>
        <p class="muted">
          No password? On the server’s machine, <code>holdpoint users link NAME</code> prints a link that signs you in.
        </p>
      </form>
    </main>
  );
}
