import { signal } from "@preact/signals";
import type { Session } from "../../src/core/api.js";
import { Problem, toProblem, unauthenticated } from "../api/http.js";
import { api, type Credentials } from "../api/routes.js";

type Access =
  | { state: "loading" }
  | { state: "failed"; problem: Problem }
  | { state: "out"; note?: string }
  | { state: "in"; session: Session };

export const access = signal<Access>({ state: "loading" });

/** A sign-in link that was opened where somebody was signed in already: another account's, or one that does not work. */
export const openedLink = signal<{ token: string; name: string } | { problem: string } | undefined>(undefined);

let lastName: string | undefined;

/** Who is signed in. Only for views that are shown to somebody who is. */
export function me(): Session {
  return access.value.state === "in" ? access.value.session : { name: "", admin: false, groups: [] };
}

function enter(session: Session): void {
  // What one person loaded and typed stays across their own sign-ins, and is never shown to the next.
  if (lastName !== undefined && lastName !== session.name) location.reload();
  else access.value = { state: "in", session };
  lastName = session.name;
}

export async function signIn(credentials: Credentials): Promise<void> {
  enter(await api.signIn(credentials));
}

export async function signOut(): Promise<void> {
  await api.signOut();
  location.replace(location.pathname);
}

/** Reloads who is signed in. If nobody is, the sign-in page shows `note`. */
export async function checkSession(note?: string): Promise<void> {
  try {
    enter(await api.session());
  } catch (error) {
    if (access.value.state === "in") return;
    const signedOut = error instanceof Problem && error.status === 401;
    if (!signedOut) access.value = { state: "failed", problem: toProblem(error) };
    else if (note || access.value.state !== "out") access.value = { state: "out", note };
  }
}

/** A link never changes who is signed in without asking, and never fails without saying so. */
async function openLink(token: string): Promise<void> {
  const current = await api
    .session()
    .catch((error) => (toProblem(error).status === 401 ? undefined : Promise.reject(error)));
  const name = current && (await api.previewLink(token)).name;
  if (!current || !name || name === current.name) return signIn({ token });
  openedLink.value = { token, name };
  enter(current);
}

/** Takes the one-time link out of the address, if there is one, and follows it. */
function followSignInLink(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  history.replaceState(null, "", location.pathname);
  openedLink.value = undefined;
  openLink(token).catch(async (error) => {
    const problem = toProblem(error).message;
    await checkSession(problem);
    if (access.value.state === "in") openedLink.value = { problem };
  });
  return true;
}

export function startSession(): void {
  unauthenticated.subscribe(() => {
    if (access.peek().state !== "in") return;
    access.value = { state: "out", note: "You have been signed out. Sign in again to carry on where you were." };
  });
  window.addEventListener("hashchange", followSignInLink);
  if (!followSignInLink()) void checkSession();
}
