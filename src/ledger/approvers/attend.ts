import type { Approver } from "../../core/approver.js";
import { describeError, hasCode } from "../../core/errors.js";
import type { Inbox } from "../../core/inbox.js";
import type { ApprovalRequest } from "../../core/request.js";
import { ask } from "./ask.js";

/** Code that stands in for a person might give the same refused reply for ever. */
const MAX_TRIES = 10;

async function askUntilAccepted(
  inbox: Inbox,
  approver: Approver,
  request: ApprovalRequest,
  signal: AbortSignal,
): Promise<boolean> {
  let refusal: string | undefined;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      return await ask(inbox, approver, request, { signal, refusal });
    } catch (error) {
      if (!hasCode(error, "invalid_edit", "invalid_decision", "limit_exceeded", "forbidden")) return false;
      refusal = describeError(error);
    }
  }
  return false;
}

/** Asks the approvers who are people, in turn, until one answers. The request stays open if none does. */
export async function attend(inbox: Inbox, people: Approver[], id: string, signal: AbortSignal): Promise<void> {
  for (const approver of people) {
    const request = await inbox.get(id, { by: approver.by });
    if (request.status !== "waiting") return;
    if (await askUntilAccepted(inbox, approver, request, signal)) return;
  }
}
