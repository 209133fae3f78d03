// The checks on a decision, each with the error that tells its author what to do.

import { HoldpointError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { isAnonymous } from "../../core/person.js";
import { isOpen } from "../../core/states.js";
import { isoTime } from "../../text/duration.js";
import type { RememberOptions } from "./grants.js";
import { type Actor, type CallState, type RequestState, type RoundState, undecidedCalls } from "./state.js";
import { approversOf, mayApprove, mayDecide, requirementsOf } from "./votes.js";

export type CallAnswer =
  { decision: "deny"; reason?: string } | { decision: "approve"; args?: JsonObject; remember?: RememberOptions };

/** One answer for every call that the actor may decide, or one for each call by its id. */
export type Answers = CallAnswer | [call: string, answer: CallAnswer][];

/** Refuses a request that is no longer open, and says how it ended. */
export function requireOpen(round: RoundState, { id, status, calls, outcome }: RequestState): void {
  if (isOpen(status)) return;
  const answers = round.calls
    .filter((call) => calls.includes(call.id))
    .map((call) => ({ call: call.id, decision: call.phase.status === "denied" ? "deny" : "approve" }));
  const details = {
    request: id,
    status,
    ...outcome,
    at: isoTime(outcome?.at),
    ...(status === "decided" && { answers }),
  };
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
export function callsToDecide(round: RoundState, actor: Actor): CallState[] {
  const open = undecidedCalls(round);
  const theirs = open.filter((call) => mayDecide(actor, call, round.run.owner));
  if (theirs.length > 0) return theirs;
  const approvers = approversOf(open.flatMap((call) => requirementsOf(call)));
  const who = approvers.length > 0 ? approvers.join(", ") : "its owner or an admin";
  throw new HoldpointError("forbidden", `This request is for ${who} to decide, not ${actor.label}.`);
}

export function requireMayApprove(round: RoundState, call: CallState, actor: Actor): void {
  if (mayApprove(actor, call, round.run.owner)) return;
  const rules = requirementsOf(call).map(({ rule }) => rule);
  const person = isAnonymous(actor) ? "a person whom the reply names in `by`" : "somebody other than its owner";
  const needs = actor.automatic ? "a person" : person;
  throw new HoldpointError("forbidden", `The call to ${call.tool.name} needs ${needs} (${rules.join("; ")}).`);
}

export function requireCurrentCard(
  request: RequestState,
  { fingerprint, answers }: { fingerprint?: string; answers: Answers },
): void {
  // Refusing everything is safe whatever the card says now.
  if (fingerprint === undefined && !Array.isArray(answers) && answers.decision === "deny") return;
  if ((fingerprint ?? request.openingFingerprint) === request.fingerprint) return;
  const cause = fingerprint === undefined ? "has been edited" : "does not have that fingerprint";
  const message = `Request ${request.id} ${cause}. Look at it again, and decide with the fingerprint that it has now.`;
  throw new HoldpointError("stale_fingerprint", message);
}

function invalid(message: string): HoldpointError {
  return new HoldpointError("invalid_decision", message);
}

/** Pairs each of `theirs` with its answer. Every one of them must be answered, once. */
export function pairAnswers(round: RoundState, theirs: CallState[], answers: Answers): [CallState, CallAnswer][] {
  if (!Array.isArray(answers)) {
    if (answers.decision === "approve" && answers.args && theirs.length > 1) {
      throw invalid(`This request has ${theirs.length} calls, so an edit must name its call. Answer each of them.`);
    }
    return theirs.map((call) => [call, answers]);
  }
  const byCall = new Map(answers);
  if (byCall.size < answers.length) throw invalid("A call is answered twice. Answer each once.");
  // Another approver may have denied one a moment ago, which no answer can undo.
  const answerable = [...theirs, ...round.calls.filter(({ phase }) => phase.status === "denied")];
  const stray = answers.find(([id]) => !answerable.some((call) => call.id === id));
  if (stray) throw invalid(`${stray[0]} is not the id of a call that is yours to answer in this request.`);
  return theirs.map((call) => {
    const answer = byCall.get(call.id);
    if (!answer) throw invalid(`Call ${call.id} (${call.tool.name}) has no answer. Answer every call at once.`);
    return [call, answer];
  });
}
