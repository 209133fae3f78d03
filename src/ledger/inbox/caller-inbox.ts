import { type Caller, viewerOf } from "../../accounts/caller.js";
import { HoldpointError } from "../../core/errors.js";
import type { Inbox } from "../../core/inbox.js";
import type { LedgerContext } from "../context.js";
import type { Visitor } from "./actor.js";
import { inboxFor } from "./inbox-for.js";

function actorOf(caller: Caller): Visitor {
  if (caller.kind !== "person") throw new HoldpointError("forbidden", "A key cannot decide.");
  const { name, groups, admin, accountMadeAt } = caller;
  return { label: name, name, groups, admin, automatic: false, accountMadeAt };
}

/** The inbox of one caller of a server. It acts as they are signed in, whatever `by` says. */
export function callerInbox(context: LedgerContext, caller: Caller): Inbox {
  return inboxFor(context, { viewer: viewerOf(caller), actorFor: () => actorOf(caller) });
}
