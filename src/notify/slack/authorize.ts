// Whether a Slack user may act on what they were shown. The ledger checks the decision itself.
import type { WebClient } from "@slack/web-api";
import { HoldpointError, hasCode } from "../../core/errors.js";
import type { Inbox } from "../../core/inbox.js";
import type { DestinationHost } from "../../core/notice.js";
import type { ApprovalRequest } from "../../core/request.js";
import { isOpen } from "../../core/states.js";
import { wholeMessage } from "./message.js";
import type { SlackUser } from "./payload.js";
import type { Shown } from "./shown.js";

export interface Workspace {
  web: WebClient;
  host: DestinationHost;
  /** The id of the workspace that the app is installed in, and of its organisation if it has one. */
  teams: string[];
}

export interface Authorized {
  by: string;
  inbox: Inbox;
  /** Open, unchanged since it was shown, and with only this person's calls. */
  request: ApprovalRequest;
}

const forbidden = (message: string): HoldpointError => new HoldpointError("forbidden", message);

export async function authorize({ host, teams }: Workspace, user: SlackUser, shown: Shown): Promise<Authorized> {
  // A channel can be shared with other organisations.
  if (!teams.includes(user.team_id ?? "")) throw forbidden("Only members of this app's own workspace can answer.");
  const account = await host.inboxOfSlackUser(user.id);
  if (!account) {
    throw forbidden(`No enabled Holdpoint account has your Slack member id, ${user.id}. An admin can add it to yours.`);
  }
  const { name: by, inbox } = account;
  const request = await inbox.get(shown.request).catch((error: unknown) => {
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  });
  if (!request?.calls.length) throw forbidden(`This request is not for ${by} to decide, or it no longer exists.`);
  const { status, outcome, fingerprint } = request;
  if (!isOpen(status)) {
    const ending = outcome?.by ? `${status} by ${outcome.by}` : status;
    throw new HoldpointError("already_decided", `This request was already ${ending}.`);
  }
  if (fingerprint !== shown.fingerprint) {
    const message = "This request has changed since it was shown to you. Read it again before you answer.";
    throw new HoldpointError("stale_fingerprint", message);
  }
  return { by, inbox, request };
}

/** An approval covers all of a person's calls, so each must have been before their eyes, whole. */
export function requireShownInFull({ host }: Workspace, request: ApprovalRequest, shown: Shown): void {
  if (!wholeMessage(request, host.linkTo(request.id))) {
    throw forbidden("This request is too long for Slack. Approve it on its card.");
  }
  if (!request.calls.every((call) => shown.calls.includes(call.id))) {
    throw forbidden("This message does not show all of the calls that are yours to answer. Use the card.");
  }
}

/** What to tell the person. Anything unforeseen is the operator's to hear of. */
export function explain({ host }: Workspace, error: unknown): string {
  const isTheirs = error instanceof HoldpointError && !/^(store_|internal_|closed)/.test(error.code);
  if (isTheirs) return error.message;
  host.warn(`An answer from Slack failed: ${error instanceof HoldpointError ? error.code : Object(error).name}`);
  return "Holdpoint could not finish that. Look at the card, and try again if it is still open.";
}
