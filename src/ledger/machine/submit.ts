// The first move of each call of a new round, and the ways in which a later caller joins a round.

import type { Ending } from "../../core/ending.js";
import { HoldpointError } from "../../core/errors.js";
import type { Grounds } from "../../core/events.js";
import { type Json, sameJson } from "../../core/json.js";
import type { CallContent, Submission, SubmittedCall } from "../../core/ledger.js";
import { hasCallId } from "../../core/round.js";
import { maskSecrets, scrubText } from "../../core/secrets.js";
import type { Passage } from "../../policy/passages.js";
import { type Judgement, keptPolicyOf, type Rules, withCard } from "../judge.js";
import { scrubReason, secretsOf } from "../secrets.js";
import { markDelivered } from "./attempt.js";
import { applyBudgets, takeShares } from "./budgets.js";
import { policyBlock, start } from "./claim.js";
import type { Draft } from "./draft.js";
import { applyGrant } from "./grants.js";
import { waitsForPause } from "./pauses.js";
import { addRequest, announce, keepPolicy, stopRound } from "./requests.js";
import { addPassages } from "./sources.js";
import { argsOf, type CallState, claimableCalls, type RoundState, statusOf } from "./state.js";

export interface NewCall {
  id: string;
  submitted: SubmittedCall;
  /** Absent where its arguments could not be parsed. */
  judgement?: Judgement;
  /** The digest of the policy that judged it. */
  policy?: string;
}

interface Joining {
  submission: Submission;
  /** The caller's run, or one of its ancestors, has been cancelled. */
  runCancelled: boolean;
}

export type SubmitCommand =
  /** For a round that has no calls yet. `reviewLeaseMs` is set if automatic approvers are asked first. */
  | {
      type: "submit";
      calls: NewCall[];
      words?: Passage[];
      rules: Rules;
      reviewLeaseMs?: number;
      claim?: Submission["claim"];
    }
  /** The submission has this round's key, or is the one that made it. */
  | ({ type: "reattach" } & Joining)
  /** The submission has no ids, and has the same calls as this round. */
  | ({ type: "takeOver"; uncollectedMs: number } & Joining);

/** A caller that takes over results is told their age only from this age on. */
const NOTABLE_AGE_MS = 1000;
/** A turn may be repeated any number of times, and the state must stay small. */
const MAX_ALIASES = 16;

type Only<Type> = Extract<SubmitCommand, { type: Type }>;
type Admission = { call: CallState } & ({ kind: "block"; ending: Ending } | { kind: "pass" | "ask"; grounds: Grounds });

/** `sharesId`: another call has the same id, so this one is blocked whatever the budgets say. */
function addCall(draft: Draft, { id, submitted, judgement, policy }: NewCall, sharesId: boolean): CallState {
  const { callId, tool, parsed, args, raw, preview } = submitted;
  const call: CallState = {
    id,
    callId,
    tool,
    input: { parsed, args, raw },
    assessment: judgement?.assessment,
    label: judgement?.assessment.label,
    phase: { status: "submitted" },
    requirements: [],
    votes: [],
    attempts: [],
  };
  if (preview) call.input = { parsed, args, raw, preview: scrubText(preview, secretsOf(call)) };
  draft.round.calls.push(call);
  const isBlocked = sharesId || submitted.problem || call.assessment?.verdict.level === "deny";
  if (call.assessment && !isBlocked) call.assessment = applyBudgets(draft, call, call.assessment);

  const strictest = call.assessment?.verdict.findings[0];
  draft.record({
    type: "call.submitted",
    ...draft.eventFields(call),
    callId,
    agents: draft.round.run.lineage.flatMap((link) => link.agent ?? []),
    args: parsed ? maskSecrets(args, tool.secrets) : undefined,
    verdict: strictest && { level: strictest.level, rule: strictest.rule, file: strictest.file, line: strictest.line },
    policy,
  });
  return call;
}

function admit(draft: Draft, given: NewCall, sharesId: boolean): Admission {
  const { problem } = given.submitted;
  const call = addCall(draft, given, sharesId);
  const { assessment } = call;
  const judgement = given.judgement && assessment?.charges ? { ...given.judgement, assessment } : given.judgement;
  const block = (ending: Ending): Admission => ({ call, kind: "block", ending });
  if (sharesId) return block({ cause: "duplicate_id" });
  if (judgement?.assessment.verdict.level === "deny") return block(policyBlock(judgement.assessment.verdict));
  if (problem) return block({ cause: problem.cause, reason: scrubReason(problem.reason, call) });
  if (!judgement) return block({ cause: "invalid_arguments" });

  const { verdict } = judgement.assessment;
  const rule = verdict.findings[0]?.rule;
  const grant = verdict.level === "allow" ? undefined : applyGrant(draft, call, judgement);
  const passes = verdict.level === "allow" || grant !== undefined;
  if (!passes && draft.round.run.unattended) return block({ cause: "unattended", rule });
  takeShares(draft, call, judgement.assessment);
  if (passes) return { call, kind: "pass", grounds: grant ? { rule, grant } : { rule } };
  call.assessment = withCard(judgement);
  call.requirements = verdict.requirements;
  return { call, kind: "ask", grounds: { rule } };
}

/** Blocks, passes or asks for each call. While any is asked, those that passed are held with it. */
export function submit(draft: Draft, { calls, words = [], rules, reviewLeaseMs, claim }: Only<"submit">): void {
  addPassages(draft, words);
  const callIds = calls.map(({ submitted }) => submitted.callId);
  const isShared = (id: string): boolean => id !== "" && callIds.indexOf(id) !== callIds.lastIndexOf(id);
  const admissions = calls.map((call) => admit(draft, call, isShared(call.submitted.callId)));

  const asked = admissions.filter(({ kind }) => kind === "ask").map(({ call }) => call);
  const request = asked.length > 0 ? addRequest(draft, asked) : undefined;
  if (request && reviewLeaseMs !== undefined && asked.every((call) => call.requirements.length === 0)) {
    request.status = "reviewing";
    request.reviewUntil = draft.now + reviewLeaseMs;
  }
  const inReview = request?.status === "reviewing";

  for (const admission of admissions) {
    const { call } = admission;
    if (admission.kind === "block") draft.end(call, admission.ending);
    else if (admission.kind === "pass") draft.move(call, { status: request ? "held" : "ready" }, admission.grounds);
    else draft.move(call, { status: inReview ? "reviewing" : "waiting" }, admission.grounds);
  }

  if (request) {
    keepPolicy(draft, keptPolicyOf(rules.policy));
    if (inReview) draft.record({ type: "request.reviewing", round: draft.round.id, request: request.id });
    else announce(draft, request);
  }
  const [first] = admissions;
  if (claim && first?.kind === "pass" && claimableCalls(draft.round).includes(first.call) && !waitsForPause(draft)) {
    start(draft, first.call, claim, first.grounds);
    // The reply is all the result that a released call has, so its caller need not come back for it.
    if (claim.release) markDelivered(draft.round);
  }
}

/** The arguments as the model gave them, before parsing changed them. */
export function givenArgs({ raw, args }: Pick<CallContent, "raw" | "args">): Json {
  return raw !== undefined ? raw : args;
}

/** A transcript may hold the call as it was submitted, or as it finally ran. */
function isSameCall(stored: CallState, given: CallContent | undefined): boolean {
  if (given?.tool.name !== stored.tool.name) return false;
  const args = givenArgs(given);
  return sameJson(args, givenArgs(stored.input)) || (stored.input.parsed && sameJson(args, argsOf(stored)));
}

function join(draft: Draft, { submission, runCancelled }: Joining): void {
  const { round } = draft;
  if (round.waiter) round.waiter = { id: submission.operation, until: draft.now + submission.leaseMs };
  if (statusOf(round) !== "pending") return;
  round.runIds = [...new Set([...round.runIds, ...submission.run.lineage.map((link) => link.id)])];
  if (runCancelled) stopRound(draft, { cause: "withdrawn" });
}

export function reattach(draft: Draft, command: Only<"reattach">): void {
  const { round } = draft;
  const { calls, key, turn } = command.submission;
  // A model that answers the same message twice gives its calls new ids.
  const isRepeat = turn?.key !== undefined && turn.key === round.turn?.key;
  const fits = (stored: CallState, index: number): boolean =>
    isSameCall(stored, calls[index]) && (isRepeat || hasCallId(stored, calls[index]?.callId));
  if (calls.length !== round.calls.length || !round.calls.every(fits)) {
    throw new HoldpointError(
      "round_conflict",
      `The key "${key}" already names a round with other calls in this thread. Use a new key for new calls.`,
      { details: { round: round.id } },
    );
  }
  for (const [index, stored] of round.calls.entries()) {
    const { callId } = calls[index] as SubmittedCall;
    if (!hasCallId(stored, callId)) stored.aliases = [...(stored.aliases ?? []), callId].slice(-MAX_ALIASES);
  }
  join(draft, command);
}

/** Whether this caller without ids may have the round: the one before it has gone. */
export function isOrphan({ waiter }: RoundState, operation: string, now: number): boolean {
  return !waiter || waiter.until <= now || waiter.id === operation;
}

/**
 * Makes the caller the round's waiter. Results that are too old to be the answer to this call are marked delivered
 * instead, except an unknown outcome: the caller must learn that the effect may have happened.
 */
export function takeOver(draft: Draft, command: Only<"takeOver">): void {
  const { round, now } = draft;
  const ageMs = statusOf(round) === "pending" ? undefined : now - round.changedAt;
  const mayHaveHappened = round.calls.some(({ phase }) => phase.status === "unknown" || phase.status === "released");
  if (ageMs !== undefined && ageMs > command.uncollectedMs && !mayHaveHappened) {
    markDelivered(round);
    return;
  }
  round.resultAgeMs = ageMs !== undefined && ageMs >= NOTABLE_AGE_MS ? ageMs : undefined;
  join(draft, command);
}
