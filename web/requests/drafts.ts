// Drafts outlive a look at another card, a reload and a new sign-in. They are kept for one tab and one person.
import { type Signal, signal } from "@preact/signals";
import { type Draft, hasTyping, NO_DRAFT, storable } from "../../src/card/draft.js";
import type { CallCard } from "../../src/core/request.js";
import { onActivity } from "../state/activity.js";
import { recall, remember } from "../state/tab-storage.js";
import { toast } from "../ui/toast.js";

const drafts = new Map<string, Signal<Draft>>();

function signalFor(id: string): Signal<Draft> {
  const draft = drafts.get(id) ?? signal({ ...NO_DRAFT, ...recall<Draft>(`draft ${id}`) });
  drafts.set(id, draft);
  return draft;
}

/** What has been typed and chosen for a request, or for a call to resolve. */
export function draftFor(id: string): Draft {
  return signalFor(id).value;
}

/** `calls` say which arguments are secret. What was typed in those stays in memory alone. */
export function saveDraft(id: string, draft: Draft, calls: CallCard[] = []): void {
  signalFor(id).value = draft;
  remember(`draft ${id}`, hasTyping(draft) || draft.sent ? storable(draft, calls) : undefined);
}

export function hasDraft(id: string): boolean {
  return hasTyping(draftFor(id));
}

/** Tells the author of an edit that its tool refused it, whichever page they are on by then. Returns how to stop. */
export function followRefusedEdits(): () => void {
  return onActivity(
    ({ type }) => type === "call.edit_refused",
    (event) => {
      if (event?.type !== "call.edit_refused" || !draftFor(event.request ?? "").sent?.[event.call]) return;
      toast(
        `${event.tool} refused your edit: ${event.reason}`,
        "It did not run. It is back in the inbox, with what you typed.",
      );
    },
  );
}
