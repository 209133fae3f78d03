import type { Inbox } from "../../core/inbox.js";
import { SEES_ALL } from "../../store/audiences.js";
import type { LedgerContext } from "../context.js";
import { vouchedFor } from "./actor.js";
import { inboxFor } from "./inbox-for.js";

/** The inbox of a program that holds the store, and so vouches for whoever it names in `by`. */
export function embeddedInbox(context: LedgerContext, { automatic = false } = {}): Inbox {
  return inboxFor(context, { viewer: SEES_ALL, actorFor: (by) => vouchedFor(by, automatic) });
}
