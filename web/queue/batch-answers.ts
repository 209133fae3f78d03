// Which of the selected requests one answer applies to, and how it is sent.
import { counted } from "../../src/card/words.js";
import type { DecidedRequest } from "../../src/core/inbox.js";
import type { ApprovalRequest } from "../../src/core/request.js";
import { isOpen } from "../../src/core/states.js";
import { Problem, toProblem } from "../api/http.js";
import { hasDraft } from "../requests/drafts.js";
import { waitingEntry } from "../state/lists.js";

/** Why a selected request is not part of the answer. `seen` is absent until the request has been loaded. */
export function leftOutBecause(id: string, seen?: ApprovalRequest | Problem): string | undefined {
  const latest = waitingEntry(id);
  if (!latest) return "No longer waiting";
  if (seen instanceof Problem) return "Could not be loaded";
  if (hasDraft(id)) return "Has a draft of its own";
  if (!seen) return undefined;
  if (seen.status !== "waiting") return "No longer waiting";
  if (latest.fingerprint !== seen.fingerprint || latest.tools.length !== seen.calls.length)
    return "Changed since you selected it";
  return seen.calls.every((call) => call.you?.may === "nothing") ? "Not yours to decide" : undefined;
}

/** Each is its own decision, so one that fails does not undo the rest. Nothing more is tried once the server is away. */
export async function sendEach(
  decisions: (() => Promise<DecidedRequest>)[],
): Promise<{ answered: DecidedRequest[]; failure?: Problem }> {
  const answered: DecidedRequest[] = [];
  let failure: Problem | undefined;
  for (const send of decisions) {
    try {
      answered.push(await send());
    } catch (error) {
      failure = toProblem(error);
      if (failure.code === "unreachable") break;
    }
  }
  return { answered, failure };
}

export function describeAnswered(verb: "Approved" | "Denied", answered: DecidedRequest[]): string {
  const open = answered.filter(({ status }) => isOpen(status)).length;
  const rest = open > 0 ? ` Other approvers have yet to answer ${open} of them.` : "";
  return `${verb} ${counted(answered.length, "request")}.${rest}`;
}
