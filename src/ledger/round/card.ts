// What people are shown. Everything that leaves here has its secrets masked.

import { isoTime } from "../../core/duration.js";
import { extend } from "../../core/extend.js";
import { describePart, type Part } from "../../core/footprint.js";
import { isSamePerson } from "../../core/person.js";
import type { ApprovalRequest, CallCard, ChatMessage, Origin, RememberOffer } from "../../core/request.js";
import { holdsSecret, MASK, maskSecrets, scrubJson, scrubText } from "../../core/secrets.js";
import { isOpen } from "../../core/states.js";
import { loadAttachment } from "../../store/attachments.js";
import type { CallRecord, RequestRecord, RoundRecord } from "../../store/records.js";
import type { Transaction } from "../../store/store.js";
import { type Member, outstandingOf } from "./outstanding.js";
import { undecidedCalls } from "./progress.js";
import { withStandingVotes } from "./roster.js";
import { secretsOf } from "./scrub.js";
import { mayApprove, mayDecide, requirementsOf, type Voter } from "./votes.js";

export interface Onlookers {
  roster?: Member[];
  reader?: Voter;
}

export function originOf({ id, run }: RoundRecord): Origin {
  const { owner, thread, cwd, permissions } = run;
  return { round: id, owner, thread, agents: run.lineage.flatMap((link) => link.agent ?? []), cwd, permissions };
}

export function rememberOffer(call: CallRecord): RememberOffer {
  const { verdict, card } = call.assessment ?? {};
  const never = requirementsOf(call).length > 0 ? "A rule requires a person every time." : verdict?.ungrantable;
  if (never || !card) return { exact: false, patterns: [], whyNot: never };
  return { exact: true, patterns: card.patterns.map((pattern) => pattern.label), whyNot: card.whyNoPattern };
}

export function cardOf(call: CallRecord): CallCard {
  const { tool, assessment, edit, ending } = call;
  const parts = assessment?.footprint?.parts ?? [];
  const describe = (part: Part): string =>
    holdsSecret(part.argument, tool.secrets) ? `${part.kind} ${MASK}` : describePart(part);
  const reasons = (assessment?.verdict.findings ?? [])
    .filter((finding) => finding.level !== "allow")
    .map(({ part, ...finding }) => extend(finding, { part: parts[part ?? -1] && describe(parts[part ?? -1] as Part) }));
  return {
    id: call.id,
    callId: call.callId,
    tool: tool.name,
    args: maskSecrets(call.args, tool.secrets),
    status: call.status,
    description: tool.description,
    effect: tool.effect,
    risk: tool.risk,
    schema: tool.schema,
    editable: assessment?.card?.editable ?? [],
    commandArgument: assessment?.card?.commandArgument,
    // It describes the arguments that the model gave.
    preview: edit ? undefined : call.preview,
    footprint: parts.map((part) => ({ kind: part.kind, text: describe(part) })),
    reasons,
    requirements: requirementsOf(call),
    approvedBy: call.votes.map((vote) => vote.actor.label),
    remember: rememberOffer(call),
    edit: edit && { by: edit.by, originalArgs: maskSecrets(edit.originalArgs, tool.secrets) },
    ending: ending?.output === undefined ? ending : { ...ending, output: scrubJson(ending.output, secretsOf(call)) },
  };
}

/** The card of a call that waits: what it still lacks and, for a `reader`, what they may do about it. */
export function openCardOf(stored: CallRecord, owner: string, { roster, reader }: Onlookers = {}): CallCard {
  const call = roster ? withStandingVotes(stored, owner, roster) : stored;
  const card = cardOf(call);
  const outstanding = outstandingOf(call, owner, roster);
  if (outstanding.length > 0) card.outstanding = outstanding;
  if (reader) {
    const may = !mayDecide(reader, call, owner) ? "nothing" : mayApprove(reader, call, owner) ? "decide" : "deny";
    card.you = { may, approved: call.votes.some(({ actor }) => isSamePerson(actor.name, reader.name)) };
  }
  return card;
}

/** While it is open it lists the calls still to answer; afterwards, all that it held. */
export function requestView(round: RoundRecord, request: RequestRecord, onlookers?: Onlookers): ApprovalRequest {
  const { id, fingerprint, status, note, outcome } = request;
  const calls = isOpen(status)
    ? undecidedCalls(round).map((call) => openCardOf(call, round.run.owner, onlookers))
    : round.calls.filter((call) => request.calls.includes(call.id)).map(cardOf);
  return {
    id,
    fingerprint,
    status,
    ...originOf(round),
    calls,
    createdAt: isoTime(request.createdAt),
    expiresAt: isoTime(request.expiresAt),
    note,
    outcome: outcome && { ...outcome, at: isoTime(outcome.at) },
  };
}

export async function requestViewWithMessages(
  tx: Transaction,
  round: RoundRecord,
  request: RequestRecord,
  onlookers?: Onlookers,
): Promise<ApprovalRequest> {
  const stored = round.hasMessages ? await loadAttachment(tx, round.id, "messages") : undefined;
  if (stored === undefined) return requestView(round, request, onlookers);
  const secrets = round.calls.flatMap(secretsOf);
  const messages = (JSON.parse(stored) as ChatMessage[]).map(({ role, content }) => ({
    role,
    content: scrubText(content, secrets),
  }));
  return { ...requestView(round, request, onlookers), messages };
}
