// A modal's submit button. The acknowledgement itself says what becomes of the modal.
import type { ModalView } from "@slack/types";
import { hasCode } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import type { DecidedRequest } from "../../core/inbox.js";
import { mapValues } from "../../core/json.js";
import { sleep } from "../../runtime/signals.js";
import { clip, visible } from "../../text/visible.js";
import { type Authorized, authorize, explain, requireShownInFull, type Workspace } from "./authorize.js";
import { fitsIn, noteBlock } from "./blocks.js";
import { denyModal, type Entries, editModal, noteModal, REASON } from "./modals.js";
import type { Submission } from "./payload.js";
import { readForm } from "./read-form.js";
import { readShown, type Shown } from "./shown.js";

/** Slack gives up after three seconds, the way there and back included. */
const PATIENCE_MS = 2000;

export type Acknowledge = (response?: object) => Promise<void>;

/** What the modal becomes. Without a view it closes. */
interface Outcome {
  view?: ModalView;
  errors?: Record<string, string>;
}

async function decided(deciding: Promise<DecidedRequest>, form: ModalView): Promise<Outcome> {
  try {
    const { notices } = await deciding;
    return notices.length > 0 ? { view: noteModal(["Your answer is recorded.", ...notices].join(" ")) } : {};
  } catch (error) {
    if (!hasCode(error, "limit_exceeded")) throw error;
    return { view: form, errors: { [REASON]: error.message } };
  }
}

function reasonIn(entries: Entries): string | undefined {
  return entries[REASON]?.trim() || undefined;
}

async function edit(authorized: Authorized, shown: Shown, entries: Entries): Promise<Outcome> {
  const { by, inbox, request } = authorized;
  const { answers, changes, errors } = await readForm(authorized, entries);
  const form = editModal(request, entries);
  if (Object.keys(errors).length > 0) return { view: form, errors };
  // An edit counts only once the person has seen it as it arrived here, in case Slack altered what they typed.
  const confirming = changes.length > 0 ? digest(answers) : undefined;
  if (confirming === shown.confirming) {
    const decision = { by, fingerprint: shown.fingerprint, answers, reason: reasonIn(entries) };
    return decided(inbox.decide(request.id, decision), form);
  }
  if (!confirming) return { view: form };
  const view = editModal(request, entries, { changes, digest: confirming });
  return { view: fitsIn("modal", view.blocks) ? view : noteModal("This edit is too long for Slack. Use the card.") };
}

async function outcomeOf(workspace: Workspace, { user, view }: Submission): Promise<Outcome> {
  const shown = readShown(view.private_metadata);
  if (!shown) return {};
  const entries = view.state.values;
  const authorized = await authorize(workspace, user, shown);
  const { by, inbox, request } = authorized;
  if (view.callback_id === "deny") {
    const answers = request.calls.map((call) => ({ call: call.id, decision: "deny" as const }));
    const decision = { by, fingerprint: shown.fingerprint, answers, reason: reasonIn(entries) };
    return decided(inbox.decide(request.id, decision), denyModal(request, entries));
  }
  requireShownInFull(workspace, request, shown);
  return edit(authorized, shown, entries);
}

function responseFor({ view, errors }: Outcome): object | undefined {
  if (errors) return { response_action: "errors", errors: mapValues(errors, (text) => clip(visible(`${text}`), 500)) };
  return view && { response_action: "update", view };
}

/** Only an acknowledgement can put errors under the inputs, so after it they go on top. */
function lateView({ view = noteModal("Your answer is recorded."), errors }: Outcome): ModalView {
  if (!errors) return view;
  const text = Object.values(errors).join(" ");
  const blocks = [noteBlock(text), ...view.blocks];
  return fitsIn("modal", blocks) ? { ...view, blocks } : noteModal(text);
}

export async function handleSubmission(workspace: Workspace, submission: Submission, ack: Acknowledge): Promise<void> {
  const done = new AbortController();
  const working = outcomeOf(workspace, submission)
    .catch((error: unknown): Outcome => ({ view: noteModal(explain(workspace, error)) }))
    .finally(() => done.abort());
  await sleep(PATIENCE_MS, done.signal);
  if (done.signal.aborted) return ack(responseFor(await working));
  await ack(responseFor({ view: noteModal("Still working on it…") }));
  await workspace.web.views.update({ view_id: submission.view.id, view: lateView(await working) });
}
