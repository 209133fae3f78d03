import { HoldpointError } from "../../core/errors.js";
import { extend } from "../../core/extend.js";
import { keyedDigest } from "../../core/fingerprint.js";
import type { DecidedRequest } from "../../core/inbox.js";
import { isSamePerson } from "../../core/person.js";
import { maskSecrets } from "../../core/secrets.js";
import { isOpen } from "../../core/states.js";
import type { Viewer } from "../../store/audiences.js";
import type { Actor, CallRecord, RequestRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { beginChange } from "../round/change-round.js";
import { makeGrant } from "../round/grants.js";
import type { Member } from "../round/outstanding.js";
import { earliest, requestOf, undecidedCalls } from "../round/progress.js";
import { announce, closeRequest, passToPerson, revise } from "../round/requests.js";
import { loadRoster, rosterReader, withStandingVotes } from "../round/roster.js";
import type { RoundChange } from "../round/round-change.js";
import { keptRules } from "../round/rules.js";
import { isAnonymous, isApproved, mayApprove, requirementsOf } from "../round/votes.js";
import { requireActor } from "./actor.js";
import { type Ballot, essenceOf, hasEdit, type Mark, pairMarks } from "./ballot.js";
import { checkEdit, edited } from "./edit.js";
import { callsToDecide, requireOpen, requireRoundOfRequest } from "./open-request.js";
import { toRemember } from "./remember.js";
import { requestSeenBy, requireSeen } from "./sight.js";

function requireCurrentCard({ fingerprint, marks }: Ballot, request: RequestRecord): void {
  // Refusing everything is safe whatever the card says now.
  if (fingerprint === undefined && !Array.isArray(marks) && marks.decision === "deny") return;
  if ((fingerprint ?? request.openingFingerprint) === request.fingerprint) return;
  const cause = fingerprint === undefined ? "has been edited" : "does not have that fingerprint";
  const message = `Request ${request.id} ${cause}. Look at it again, and decide with the fingerprint that it has now.`;
  throw new HoldpointError("stale_fingerprint", message);
}

async function approveCall(
  context: LedgerContext,
  change: RoundChange,
  [call, mark]: [CallRecord, Extract<Mark, { decision: "approve" }>],
  actor: Actor,
): Promise<{ wasEdited: boolean; notice?: string }> {
  const requireSay = (): void => {
    if (mayApprove(actor, call, change.round.run.owner)) return;
    const rules = requirementsOf(call).map(({ rule }) => rule);
    const person = isAnonymous(actor) ? "a person whom the reply names in `by`" : "somebody other than its owner";
    const needs = actor.automatic ? "a person" : person;
    throw new HoldpointError("forbidden", `The call to ${call.tool.name} needs ${needs} (${rules.join("; ")}).`);
  };
  requireSay();
  const edit = mark.args && (await checkEdit(context, change, call, mark.args));
  if (edit) {
    const [before, after] = [maskSecrets(call.args, call.tool.secrets), maskSecrets(edit.args, call.tool.secrets)];
    Object.assign(call, edited(call, edit, actor));
    if (actor.automatic) requireSay();
    change.record({ type: "call.edited", ...change.about(call), by: actor.label, before, after });
  }
  const { remember, notice } = mark.remember ? toRemember(call, actor, mark.remember) : {};
  call.votes = [...call.votes.filter((vote) => !isSamePerson(vote.actor.name, actor.name)), { actor, remember }];
  return { wasEdited: edit !== undefined, notice };
}

/** Every call has its answer: the approved ones, and those held beside them, may run. */
async function release({ limits }: LedgerContext, change: RoundChange, request: RequestRecord): Promise<void> {
  const { round, now } = change;
  const claimBy = earliest(request.expiresAt, round.identity ? now + limits.uncollectedMs : undefined);
  for (const call of undecidedCalls(round)) {
    change.move(call, "ready", { by: call.votes.map((vote) => vote.actor.label).join(", ") });
    call.claimBy = claimBy;
    for (const vote of call.votes) if (vote.remember) await makeGrant(change, await keptRules(change), call, vote);
  }
  for (const call of round.calls) if (call.status === "held") change.move(call, "ready");
}

/** Takes away the votes that no longer stand, for good, and gives those who cast them. */
function dropLapsedVotes({ round }: RoundChange, request: RequestRecord, roster: Member[]): string[] {
  const lapsed = new Set<string>();
  for (const call of isOpen(request.status) ? undecidedCalls(round) : []) {
    const { votes } = withStandingVotes(call, round.run.owner, roster);
    if (votes === call.votes) continue;
    for (const { actor } of call.votes)
      if (!votes.some((vote) => vote.actor.name === actor.name)) lapsed.add(actor.label);
    call.votes = votes;
    // If they get their say back, the same ballot is a new vote.
    request.accepted = [];
  }
  return [...lapsed];
}

async function cast(
  context: LedgerContext,
  change: RoundChange,
  request: RequestRecord,
  ballot: Ballot,
  lapsed: string[],
): Promise<string[]> {
  const { round } = change;
  const { actor } = ballot;
  requireOpen(round, request);
  const theirs = callsToDecide(round, actor);
  requireCurrentCard(ballot, request);

  const tally = {
    round: round.id,
    request: request.id,
    by: actor.label,
    approved: [] as string[],
    denied: [] as string[],
    lapsed: lapsed.length > 0 ? lapsed : undefined,
  };
  const notices: string[] = [];
  let anyEdited = false;
  for (const [call, mark] of pairMarks(round, theirs, ballot.marks)) {
    (mark.decision === "deny" ? tally.denied : tally.approved).push(call.id);
    if (mark.decision === "deny") {
      change.end(call, {
        cause: "refused",
        by: actor.label,
        automatic: actor.automatic || undefined,
        reason: mark.reason,
      });
      continue;
    }
    const { wasEdited, notice } = await approveCall(context, change, [call, mark], actor);
    anyEdited ||= wasEdited;
    if (notice) notices.push(notice);
  }
  if (anyEdited) revise(change, request, undecidedCalls(round));

  if (undecidedCalls(round).every((call) => isApproved(call, round.run.owner))) {
    closeRequest(change, request, "decided", { by: actor.label });
    change.record({ type: "request.decided", ...tally });
    await release(context, change, request);
    return notices;
  }
  change.record({ type: "request.voted", ...tally });
  if (request.status === "reviewing") passToPerson(change, request);
  else if (anyEdited) announce(change, request);
  return [...notices, "The request still waits for other approvers."];
}

/** Applies a ballot whole or not at all. The same ballot again gets the first one's answer. */
export function decide(context: LedgerContext, viewer: Viewer, id: string, given: Ballot): Promise<DecidedRequest> {
  return context.store.write(async (tx) => {
    const change = await beginChange(tx, await requireRoundOfRequest(tx, id));
    const request = requestOf(change.round, id);
    const roster = rosterReader(tx);
    // An edit may bring requirements to a call that had none.
    const members = await (hasEdit(given) ? loadRoster(tx) : roster(change.round.calls));
    const ballot = { ...given, actor: requireActor(given.actor, members) };
    const lapsed = dropLapsedVotes(change, request, members);
    const essence = keyedDigest(essenceOf(ballot, request), context.store.key);
    // An edit can send a request to other approvers. Its author may still repeat it after a lost reply.
    const earlier = request.accepted.find((each) => each.essence === essence);
    if (!earlier) requireSeen(viewer, change.round, request);
    const notices = earlier?.notices ?? (await cast(context, change, request, ballot, lapsed));
    if (!earlier) request.accepted.push({ essence, notices });
    await change.save();
    const reply = { voter: ballot.actor.name, named: given.actor, roster };
    return extend(await requestSeenBy(tx, viewer, change.round, request, reply), { notices });
  });
}
