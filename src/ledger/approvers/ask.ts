import type { Approver, ApproverReply } from "../../core/approver.js";
import { HoldpointError } from "../../core/errors.js";
import type { Inbox, Person } from "../../core/inbox.js";
import { approverName } from "../../core/person.js";
import type { ApprovalRequest } from "../../core/request.js";

async function applyReply(
  inbox: Inbox,
  { id, fingerprint }: ApprovalRequest,
  reply: Exclude<ApproverReply, "defer">,
  defaultBy: Person,
): Promise<unknown> {
  const given = typeof reply === "string" ? { decision: reply } : reply;
  if (typeof given === "boolean" || typeof given === "function") {
    // A mistake in the program, such as `terminalApprover` listed but not called. Without a warning it looks like a hang.
    const message = `An approver replied with a ${typeof given}. It must reply with a decision, such as "approve", or "defer".`;
    process.emitWarning(message, "HoldpointWarning");
    throw new HoldpointError("invalid_decision", message);
  }
  if (given && "answers" in given) return inbox.decide(id, { by: defaultBy, fingerprint, ...given });
  const { decision, by = defaultBy, ...rest } = given ?? {};
  const { reason } = rest as { reason?: string };
  if (decision === "approve") return inbox.approve(id, { ...rest, by, fingerprint });
  if (decision === "deny") return inbox.deny(id, { by, reason });
  if (decision === "abort") return inbox.abort(id, { by, reason });
  throw new HoldpointError("invalid_decision", 'An approver must reply with a decision or "defer".');
}

/** Stops waiting for an approver that ignores its signal. */
function unlessAborted(reply: Promise<ApproverReply>, signal: AbortSignal): Promise<ApproverReply> {
  return new Promise((resolve, reject) => {
    const defer = (): void => resolve("defer");
    signal.addEventListener("abort", defer);
    reply.then(resolve, reject).finally(() => signal.removeEventListener("abort", defer));
  });
}

export function nameOf(approver: Approver): string {
  return approverName(approver.person ? "person" : "auto", approver.name || "approver");
}

/** Asks one approver and applies its reply. False if it deferred. Rejects if it threw or its reply was refused. */
export async function ask(
  inbox: Inbox,
  approver: Approver,
  request: ApprovalRequest,
  { signal, refusal }: { signal: AbortSignal; refusal?: string },
): Promise<boolean> {
  if (signal.aborted) return false;
  // A copy, so that what it does to the request changes neither the next approver's nor what its reply binds to.
  const asking = (async () =>
    approver(structuredClone(request), { signal, refusal, tryEdit: (edit) => inbox.tryEdit(request.id, edit) }))();
  const reply = await unlessAborted(asking, signal);
  if (reply === "defer") return false;
  await applyReply(inbox, request, reply, approver.by ?? nameOf(approver));
  return true;
}
