import { HoldpointError, notFound } from "../../core/errors.js";
import { isName } from "../../core/names.js";
import { isOpen } from "../../core/states.js";
import { roundOfRequest } from "../../store/find-rounds.js";
import type { Actor, CallRecord, RequestRecord, RoundRecord } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import { requestView } from "../round/card.js";
import { undecidedCalls } from "../round/progress.js";
import { approversOf, mayDecide, requirementsOf } from "../round/votes.js";

export async function requireRoundOfRequest(tx: Transaction, id: string): Promise<string> {
  const round = isName(id) ? await roundOfRequest(tx, id) : undefined;
  if (!round) throw notFound("request", id);
  return round;
}

/** Refuses a request that is no longer open, and says how it ended. */
export function requireOpen(round: RoundRecord, request: RequestRecord): void {
  const { id, status } = request;
  if (isOpen(status)) return;
  const { calls, outcome } = requestView(round, request);
  const answers = calls.map((call) => ({ call: call.id, decision: call.status === "denied" ? "deny" : "approve" }));
  const details = { request: id, status, ...outcome, ...(status === "decided" && { answers }) };
  if (status === "expired") {
    throw new HoldpointError("request_expired", `Request ${id} expired before it was answered.`, { details });
  }
  if (status === "cancelled") {
    throw new HoldpointError("request_cancelled", `Request ${id} was cancelled before it was answered.`, { details });
  }
  const denials = answers.filter((answer) => answer.decision === "deny").length;
  const decided =
    denials === 0 ? "approved" : denials === answers.length ? "denied" : "partly approved and partly denied";
  const message = `Request ${id} was already ${status === "aborted" ? "aborted" : decided} by ${outcome?.by}.`;
  throw new HoldpointError("already_decided", message, { details });
}

/** The open calls that are this person's to decide. There must be one. */
export function callsToDecide(round: RoundRecord, actor: Actor): CallRecord[] {
  const open = undecidedCalls(round);
  const theirs = open.filter((call) => mayDecide(actor, call, round.run.owner));
  if (theirs.length > 0) return theirs;
  const approvers = approversOf(open.flatMap((call) => requirementsOf(call)));
  const who = approvers.length > 0 ? approvers.join(", ") : "its owner or an admin";
  throw new HoldpointError("forbidden", `This request is for ${who} to decide, not ${actor.label}.`);
}
