// Prepares what a person does to a round, for machine/decide.ts: who they are, what they may see, and their edits.

import { type HoldpointError, hasCode, notFound } from "../../core/errors.js";
import { keyedDigest } from "../../core/fingerprint.js";
import type { DecidedRequest } from "../../core/inbox.js";
import type { ApprovalRequest, CallCard } from "../../core/request.js";
import { extend } from "../../runtime/extend.js";
import type { InboxInput } from "../../schema/inbox-input.js";
import type { Viewer } from "../../store/audiences.js";
import type { LedgerContext } from "../context.js";
import { keptRules } from "../judge.js";
import { applyBudgetsToEdit, type CheckedEdit, edited } from "../machine/decide.js";
import { type Answers, type CallAnswer, requireOpen } from "../machine/decision-checks.js";
import { Draft } from "../machine/draft.js";
import { type Actor, callOf, type RequestState, type RoundState, requestOf, undecidedCalls } from "../machine/state.js";
import { mayDecide } from "../machine/votes.js";
import { recentRounds } from "../storage/recent-rounds.js";
import { loadRoster, rosterReader } from "../storage/roster.js";
import { changeRound, type Plan, type Planner, sweep } from "../storage/rounds.js";
import { loadTotals } from "../storage/totals.js";
import { cardOf, openCardOf } from "../views/card.js";
import { type NamedActor, requireActor } from "./actors.js";
import { checkEdit, plainEdit } from "./edit.js";
import {
  cardOptionsFor,
  requestSeenBy,
  requireRoundOfCall,
  requireRoundOfRequest,
  requireSeen,
  seenCallOf,
  sees,
  seesRequest,
} from "./visibility.js";

/** A decision, whichever way it was written. */
export interface GivenDecision {
  by: NamedActor;
  fingerprint?: string;
  answers: Answers;
  comment?: string;
}

function answersByCall(answers: Answers, request: RequestState): [string, CallAnswer][] {
  return Array.isArray(answers) ? answers : request.calls.map((call) => [call, answers]);
}

/** Stored requests hold these hashes, so what goes into one must not change. */
function decisionHash(
  actor: Actor,
  { fingerprint, answers }: GivenDecision,
  request: RequestState,
  key: string,
): string {
  const sorted = answersByCall(answers, request).toSorted(([a], [b]) => (a < b ? -1 : 1));
  const card = fingerprint ?? request.openingFingerprint;
  // With another group, the same answer may count toward more.
  return keyedDigest([actor.name, actor.automatic, card, sorted, ...actor.groups.toSorted()], key);
}

async function planDecision(
  context: LedgerContext,
  viewer: Viewer,
  round: RoundState,
  request: RequestState,
  given: GivenDecision,
  now: number,
): Promise<Plan & { command: { type: "decide" } }> {
  const { store, limits } = context;
  const approvals = new Map(
    answersByCall(given.answers, request).flatMap(([id, each]) => (each.decision === "approve" ? [[id, each]] : [])),
  );
  const hasEdit = [...approvals.values()].some(({ args }) => args);
  // An edit may bring requirements to a call that had none.
  const roster = await (hasEdit ? loadRoster(store) : rosterReader(store)(round.calls));
  const actor = requireActor(given.by, roster.members);

  const open = undecidedCalls(round);
  const mayGrant = open.some(({ id, votes }) => approvals.get(id)?.remember || votes.some((vote) => vote.remember));
  const rules = hasEdit || mayGrant ? await keptRules(store, round) : undefined;
  const edits = new Map<string, CheckedEdit | HoldpointError>();
  for (const call of open) {
    const args = approvals.get(call.id)?.args;
    if (!args || !rules || !mayDecide(actor, call, round.run.owner)) continue;
    // The step throws it, unless it finds something else wrong first.
    const edit = await checkEdit(context, rules, round, call, args).catch((error: unknown) =>
      hasCode(error, "invalid_edit") ? (error as HoldpointError) : Promise.reject(error),
    );
    if (edit) edits.set(call.id, edit);
  }
  const command = {
    type: "decide",
    request: request.id,
    actor,
    fingerprint: given.fingerprint,
    answers: given.answers,
    comment: given.comment,
    hash: decisionHash(actor, given, request, store.key),
    visible: seesRequest(viewer, round, request),
    edits,
    policy: rules?.policy,
    uncollectedMs: limits.uncollectedMs,
  } as const;
  const assessments = [...edits.values()].map((edit) => ("assessment" in edit ? edit.assessment : undefined));
  const totals = await loadTotals(store, assessments, { owner: round.run.owner, calls: [...edits.keys()], now });
  return { command, roster, totals };
}

async function changeRoundOf({ store }: LedgerContext, request: string, plan: Planner): Promise<RoundState> {
  const round = recentRounds(store).roundOf(request) ?? (await requireRoundOfRequest(store, request));
  return changeRound(store, round, plan, () => notFound("request", request));
}

/** The same decision again gets the first one's answer. */
export async function decide(
  context: LedgerContext,
  viewer: Viewer,
  id: string,
  given: GivenDecision,
): Promise<DecidedRequest> {
  let hash: string | undefined;
  const round = await changeRoundOf(context, id, async (stored, now) => {
    const plan = await planDecision(context, viewer, stored, requestOf(stored, id), given, now);
    hash = plan.command.hash;
    return plan;
  });
  const request = requestOf(round, id);
  const notices = request.decisions.find((each) => each.hash === hash)?.notices ?? [];
  const view = await requestSeenBy(context.store, viewer, round, request, { editor: given.by.label, named: given.by });
  return extend(view, { notices });
}

export async function abort(
  context: LedgerContext,
  viewer: Viewer,
  id: string,
  by: NamedActor,
  words: { reason?: string; comment?: string },
): Promise<ApprovalRequest> {
  const round = await changeRoundOf(context, id, async (stored) => {
    requireSeen(viewer, stored, requestOf(stored, id));
    const roster = await rosterReader(context.store)(stored.calls);
    return { command: { type: "abort", request: id, actor: requireActor(by, roster.members), ...words }, roster };
  });
  return requestSeenBy(context.store, viewer, round, requestOf(round, id));
}

export async function resolve(
  { store, limits: { uncollectedMs } }: LedgerContext,
  viewer: Viewer,
  id: string,
  by: NamedActor,
  resolution: Omit<InboxInput["resolution"], "by">,
): Promise<CallCard> {
  const stored = await requireRoundOfCall(store, id);
  // Fixed now: after a conflict or a lost reply, a later attempt may be the unknown one.
  const meantAttempt = resolution.attempt ?? callOf(stored.state, id).attempts.length;
  const plan: Planner = async (round) => {
    const roster = await rosterReader(store)([seenCallOf(viewer, round, id)]);
    const actor = requireActor(by, roster.members);
    return { command: { type: "resolve", call: id, actor, meantAttempt, uncollectedMs, ...resolution }, roster };
  };
  return cardOf(callOf(await changeRound(store, stored, plan, () => notFound("call", id)), id));
}

/** The card as an edit would leave it. Nothing is changed. */
export async function tryEdit(
  context: LedgerContext,
  viewer: Viewer,
  id: string,
  edit: InboxInput["edit"],
): Promise<CallCard> {
  const { store, limits } = context;
  const args = plainEdit(edit.args, limits);
  await sweep(store);
  const { state: round, now } = await requireRoundOfRequest(store, id);
  requireSeen(viewer, round, requestOf(round, id));
  requireOpen(round, requestOf(round, id));
  const call = undecidedCalls(round).find((each) => each.id === edit.call && sees(viewer, round, each));
  if (!call) throw notFound("open call", edit.call);
  const checked = await checkEdit(context, await keptRules(store, round), round, call, args);
  const totals = await loadTotals(store, [checked?.assessment], { owner: round.run.owner, calls: [call.id], now });
  const draft = new Draft(round, { seed: "", grants: [], roster: [], pauses: [], totals }, now);
  const tried = checked
    ? edited(call, applyBudgetsToEdit(draft, call, checked), { label: "you", automatic: false })
    : call;
  const { members } = await rosterReader(store)([tried]);
  return openCardOf(tried, round.run.owner, cardOptionsFor(viewer, members));
}
