// What people do to a round: answer its request, abort it, or say what became of a call whose outcome is unknown.

import { HoldpointError, notFound } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { type JsonObject, sameJson } from "../../core/json.js";
import { isSamePerson } from "../../core/person.js";
import { changedSecrets, maskSecrets } from "../../core/secrets.js";
import { isOpen } from "../../core/states.js";
import type { Policy } from "../../policy/policy.js";
import { isoTime } from "../../text/duration.js";
import { scrubReason } from "../secrets.js";
import { applyBudgets, takeApprovedShares, takeShares } from "./budgets.js";
import {
  type Answers,
  callsToDecide,
  pairAnswers,
  requireCurrentCard,
  requireMayApprove,
  requireOpen,
} from "./decision-checks.js";
import type { Draft } from "./draft.js";
import { makeGrant, toRemember } from "./grants.js";
import { announce, askAgain, closeRequest, passToPerson, revise, stopRound } from "./requests.js";
import {
  type Actor,
  type Assessment,
  argsOf,
  type CallState,
  callOf,
  earliest,
  openRequestOf,
  type RequestState,
  requestOf,
  undecidedCalls,
} from "./state.js";
import { isApproved, mayApprove, mayDecide, votersOf, withValidVotes } from "./votes.js";

/** New arguments that the schema and the policy accept. */
export interface CheckedEdit {
  args: JsonObject;
  assessment: Assessment;
}

export type DecisionCommand =
  | {
      type: "decide";
      request: string;
      actor: Actor;
      /** Of the card that the actor saw. Absent: the card as it was first shown. */
      fingerprint?: string;
      answers: Answers;
      comment?: string;
      /** Two decisions that have the same hash are one decision, sent twice. */
      hash: string;
      /** Whether the actor may see the request. */
      visible: boolean;
      /** By call id, each edit that changes something, or why it is refused. */
      edits: Map<string, CheckedEdit | HoldpointError>;
      /** The one that the round keeps. Needed where a grant may be made. */
      policy?: Policy;
      uncollectedMs: number;
    }
  | { type: "abort"; request: string; actor: Actor; reason?: string; comment?: string }
  | {
      type: "resolve";
      call: string;
      actor: Actor;
      outcome: "happened" | "absent" | "retry";
      reason?: string;
      /** The attempt that the operator named, and the one that they are taken to mean. */
      attempt?: number;
      meantAttempt: number;
      uncollectedMs: number;
    };

type Only<Type> = Extract<DecisionCommand, { type: Type }>;

/** Applies a decision whole or not at all. */
export function decide(draft: Draft, command: Only<"decide">): void {
  const request = requestOf(draft.round, command.request);
  const lapsed = dropLapsedVotes(draft, request);
  // An edit can send a request to other approvers. Its author may still repeat it after a lost reply.
  if (request.decisions.some(({ hash }) => hash === command.hash)) return;
  if (!command.visible) throw notFound("request", request.id);
  const notices = applyAnswers(draft, request, command, lapsed);
  request.decisions = [...request.decisions, { hash: command.hash, notices }];
}

/** Removes the votes of people who have lost the right to cast them, and gives those people's labels. */
function dropLapsedVotes({ round, facts }: Draft, request: RequestState): string[] {
  const lapsed = new Set<string>();
  for (const call of isOpen(request.status) ? undecidedCalls(round) : []) {
    const { votes } = withValidVotes(call, round.run.owner, facts.roster);
    if (votes === call.votes) continue;
    for (const { actor } of call.votes) {
      if (!votes.some((vote) => vote.actor.name === actor.name)) lapsed.add(actor.label);
    }
    call.votes = votes;
    // If they regain the right, the same decision must count as a new vote.
    request.decisions = [];
  }
  return [...lapsed];
}

/** Records the actor's votes and denials, closes the request if that decides it, and gives the notices for the actor. */
function applyAnswers(draft: Draft, request: RequestState, command: Only<"decide">, lapsed: string[]): string[] {
  const { round } = draft;
  const { actor, answers, edits } = command;
  requireOpen(round, request);
  const theirs = callsToDecide(round, actor);
  requireCurrentCard(request, command);

  const [approved, denied, notices]: [string[], string[], string[]] = [[], [], []];
  for (const [call, answer] of pairAnswers(round, theirs, answers)) {
    if (answer.decision === "deny") {
      denied.push(call.id);
      const automatic = actor.automatic || undefined;
      draft.end(call, { cause: "refused", by: actor.label, automatic, reason: answer.reason });
      continue;
    }
    requireMayApprove(round, call, actor);
    const edit = edits.get(call.id);
    if (edit) applyEdit(draft, call, edit, actor);
    // An edit may bring in a rule that names other approvers. The edit then stands, and is not a vote.
    if (!mayDecide(actor, call, round.run.owner) || !mayApprove(actor, call, round.run.owner)) continue;
    approved.push(call.id);
    call.voided &&= call.voided.filter((name) => !isSamePerson(name, actor.name));
    const { remember, notice } = answer.remember ? toRemember(call, actor, answer.remember) : {};
    call.votes = [...call.votes.filter((vote) => !isSamePerson(vote.actor.name, actor.name)), { actor, remember }];
    if (notice) notices.push(notice);
  }
  const anyEdited = theirs.some(({ id }) => edits.has(id));
  if (anyEdited) revise(draft, request, undecidedCalls(round));

  const by = actor.label;
  const comment = command.comment && scrubReason(command.comment, ...round.calls);
  const tally = {
    round: round.id,
    request: request.id,
    by,
    via: actor.via,
    approved,
    denied,
    lapsed: lapsed[0] ? lapsed : undefined,
    comment,
  };
  if (undecidedCalls(round).every((call) => isApproved(call, round.run.owner))) {
    closeRequest(draft, request, "decided", { by });
    draft.record({ type: "request.decided", ...tally });
    makeReady(draft, request, command);
    return notices;
  }
  draft.record({ type: "request.voted", ...tally });
  if (request.status === "reviewing") passToPerson(draft, request);
  else if (anyEdited) announce(draft, request);
  return [...notices, "The request still waits for other approvers."];
}

/** The call as the edit leaves it. Earlier votes were for other arguments, so they are void. */
export function edited(
  call: CallState,
  { args, assessment }: CheckedEdit,
  editor: Pick<Actor, "label" | "automatic">,
): CallState {
  const originalAssessment = call.edit?.originalAssessment ?? (call.assessment as Assessment);
  const edit = { by: editor.label, automatic: editor.automatic, args, originalAssessment };
  const voided = [...(call.voided ?? []), ...call.votes.map(({ actor }) => actor.name)];
  return {
    ...call,
    assessment,
    votes: [],
    voided: voided.length > 0 ? voided : undefined,
    edit: sameJson(args, call.input.args) ? undefined : edit,
  };
}

/** The edit with its budgets' verdict. It is refused if one of them denies it. */
export function applyBudgetsToEdit(draft: Draft, call: CallState, edit: CheckedEdit): CheckedEdit {
  const assessment = applyBudgets(draft, call, edit.assessment);
  const [strictest] = assessment.verdict.findings;
  if (strictest?.level !== "deny") return { ...edit, assessment };
  const message = `the policy denies it (${strictest.rule}): ${strictest.reason}`;
  const details = { call: call.id, issues: [{ path: [], message }] };
  throw new HoldpointError("invalid_edit", `The edit was refused: ${message}`, { details });
}

function applyEdit(draft: Draft, call: CallState, given: CheckedEdit | HoldpointError, actor: Actor): void {
  if (given instanceof HoldpointError) throw given;
  const edit = applyBudgetsToEdit(draft, call, given);
  takeShares(draft, call, edit.assessment);
  const [before, after] = [argsOf(call), edit.args].map((args) => maskSecrets(args, call.tool.secrets)) as [
    JsonObject,
    JsonObject,
  ];
  const secrets = changedSecrets(argsOf(call), edit.args, call.tool.secrets);
  Object.assign(call, edited(call, edit, actor));
  // A person's edit may send the call on to other approvers. An automatic approver's may not.
  if (actor.automatic) requireMayApprove(draft.round, call, actor);
  draft.record({ type: "call.edited", ...draft.eventFields(call), by: actor.label, before, after, secrets });
}

/** Every call has its answer: the approved ones, and those held beside them, may run. */
function makeReady(draft: Draft, request: RequestState, { policy, uncollectedMs }: Only<"decide">): void {
  const { round, now } = draft;
  const claimBy = earliest(request.expiresAt, round.identity ? now + uncollectedMs : undefined);
  for (const call of undecidedCalls(round)) {
    draft.move(call, { status: "ready", claimBy }, { by: votersOf(call) });
    takeApprovedShares(draft, call);
    if (policy) for (const vote of call.votes) makeGrant(draft, policy, call, vote);
  }
  for (const call of round.calls) if (call.phase.status === "held") draft.move(call, { status: "ready" });
}

export function abort(draft: Draft, { request: id, actor, reason, comment: given }: Only<"abort">): void {
  const { round } = draft;
  const [request, by] = [requestOf(round, id), actor.label];
  if (request.status === "aborted" && request.outcome?.by === by && request.outcome.reason === reason) return;
  requireOpen(round, request);
  callsToDecide(round, actor);
  closeRequest(draft, request, "aborted", { by, reason });
  const comment = given && scrubReason(given, ...round.calls);
  draft.record({ type: "request.aborted", round: round.id, request: id, by, via: actor.via, reason, comment });
  stopRound(draft, { cause: "aborted", by, automatic: actor.automatic || undefined, reason });
}

/** An operator says what became of a call whose outcome is unknown, or has it run again. */
export function resolve(draft: Draft, command: Only<"resolve">): void {
  const { actor, outcome, reason, attempt, meantAttempt } = command;
  const call = callOf(draft.round, command.call);
  if (!mayDecide(actor, call, draft.round.run.owner)) {
    throw new HoldpointError("forbidden", `This call is not for ${actor.label} to resolve.`);
  }
  const hash = digest([actor.name, outcome, reason ?? null, attempt ?? null]);
  const { status } = call.phase;
  if (status !== "unknown" || meantAttempt !== call.attempts.length) {
    if (call.resolution === hash) return;
    const state = status === "unknown" ? `on attempt ${call.attempts.length} by now` : status;
    const message = `Call ${call.id} is ${state}, so there is nothing of that to resolve.`;
    throw new HoldpointError("not_unknown", message, { details: { status } });
  }
  call.resolution = hash;
  if (outcome === "retry") runAgain(draft, call, command);
  else
    draft.end(
      call,
      { cause: outcome === "happened" ? "confirmed" : "absent", by: actor.label, reason },
      { via: actor.via },
    );
}

/** The earlier approval was spent on the attempt that may have happened, so a retry is a first vote for another. */
function runAgain(draft: Draft, call: CallState, { actor, reason, uncollectedMs }: Only<"resolve">): void {
  const { round, now } = draft;
  const { owner } = round.run;
  if (round.stopped) throw new HoldpointError("run_cancelled", "Its round was stopped, so it cannot be run again.");
  if (!mayApprove(actor, call, owner)) {
    throw new HoldpointError("forbidden", "Only somebody who may approve this call can have it run again.");
  }
  Object.assign(round, { delivered: false, resultAgeMs: undefined });
  if (round.attached) Object.assign(round, { attached: false, waiter: round.identity ? round.waiter : undefined });
  // Without ids it runs for whoever makes the call next, and that caller has had no earlier result.
  if (round.identity) call.deliveredEnding = undefined;

  // A call that a rule or a grant let through has no votes, and its claim asks if that no longer holds.
  if (call.votes.length > 0) call.votes = [{ actor }];
  if (call.votes.length === 0 || isApproved(call, owner)) {
    const claimBy = round.identity ? now + uncollectedMs : undefined;
    draft.move(call, { status: "ready", claimBy }, { by: actor.label, via: actor.via, reason });
    return;
  }
  const lead = `${actor.label} asks to run this call again. Its earlier attempt may have taken effect.`;
  askAgain(draft, [call], reason ? `${lead} Their reason: ${reason}` : lead);
}

/**
 * For a backup's copy of the store. The original goes on and uses its approvals, so once the copy is restored, each
 * would run its call a second time. Here they wait for a person again, who is told why.
 */
export function reaskApprovals(draft: Draft): void {
  const { round, now } = draft;
  const approved = round.calls.filter(({ phase, votes }) => phase.status === "ready" && votes.length > 0);
  if (approved.length === 0 && !openRequestOf(round)) return;
  for (const call of [...approved, ...undecidedCalls(round)]) call.votes = [];
  askAgain(draft, approved, `This is from a backup made at ${isoTime(now)}. Check that it has not run since.`);
}
