// A press of one of a message's buttons. It has been acknowledged already.
import type { ModalView } from "@slack/types";
import { authorize, explain, requireShownInFull, type Workspace } from "./authorize.js";
import { fitsIn, noteBlock } from "./blocks.js";
import { refusalOf } from "./failure.js";
import { denyModal, editModal, noteModal } from "./modals.js";
import type { Click } from "./payload.js";
import { readShown } from "./shown.js";

/** A modal to open, or something to tell the person. Where the message's update says it all, nothing. */
async function answer(workspace: Workspace, { user, actions: [action] }: Click): Promise<ModalView | string> {
  const shown = readShown(action.value);
  if (!shown) return "";
  const { by, inbox, request } = await authorize(workspace, user, shown);
  if (action.action_id === "deny") return denyModal(request);
  requireShownInFull(workspace, request, shown);
  if (action.action_id === "edit") {
    if (request.calls.every((call) => call.you?.may === "deny")) {
      return "This needs somebody other than its owner, so you can only deny it.";
    }
    const view = editModal(request);
    return fitsIn("modal", view.blocks) ? view : "There are too many arguments to edit in Slack. Use the card.";
  }
  const answers = request.calls.map((call) => ({ call: call.id, decision: "approve" as const }));
  const { notices } = await inbox.decide(request.id, { by, fingerprint: shown.fingerprint, answers });
  return notices.length > 0 ? ["Your approval is recorded.", ...notices].join(" ") : "";
}

async function tell({ web }: Workspace, { channel, user, trigger_id }: Click, text: string): Promise<void> {
  const message = { text: "Holdpoint has a note for you.", blocks: [noteBlock(text)] };
  try {
    await web.chat.postEphemeral({ channel: channel.id, user: user.id, ...message });
  } catch (error) {
    // They are reading a public channel without having joined it.
    if (refusalOf(error) !== "user_not_in_channel") throw error;
    await web.views.open({ trigger_id, view: noteModal(text) });
  }
}

export async function handleClick(workspace: Workspace, click: Click): Promise<void> {
  const reply = await answer(workspace, click).catch((error: unknown) => explain(workspace, error));
  if (reply === "") return;
  if (typeof reply === "string") return tell(workspace, click, reply);
  try {
    await workspace.web.views.open({ trigger_id: click.trigger_id, view: reply });
  } catch (error) {
    // The same click was delivered twice, and its modal is open.
    if (refusalOf(error) === "exchanged_trigger_id") return;
    await tell(workspace, click, "The form could not be opened. Press the button again, or use the card.");
    throw error;
  }
}
