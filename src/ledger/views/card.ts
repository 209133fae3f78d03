// What people are shown. Everything that leaves here has its secrets masked.

import type { Ending } from "../../core/ending.js";
import type { Part } from "../../core/footprint.js";
import { isSamePerson } from "../../core/person.js";
import type { ApprovalRequest, CallCard, Origin } from "../../core/request.js";
import { changedSecrets, holdsSecret, maskSecrets, scrubJson, scrubText } from "../../core/secrets.js";
import { isOpen } from "../../core/states.js";
import { cardBudgetOf } from "../../policy/budgets.js";
import { extend } from "../../runtime/extend.js";
import type { Session } from "../../store/store.js";
import { isoTime } from "../../text/duration.js";
import { commandNotes, describePart, describeSecretPart } from "../../wording/footprints.js";
import { rememberOffer } from "../machine/grants.js";
import {
  type Assessment,
  argsOf,
  type CallState,
  type Edit,
  endingOf,
  type RequestState,
  type RoundState,
  undecidedCalls,
} from "../machine/state.js";
import { type Member, mayApprove, mayDecide, requirementsOf, type Voter, withValidVotes } from "../machine/votes.js";
import { secretsOf } from "../secrets.js";
import { loadMessages } from "../storage/attachments.js";
import { outstandingOf } from "./outstanding.js";

export interface CardOptions {
  roster?: Member[];
  /** The card then says what they may do. */
  reader?: Voter;
}

export function originOf({ id, run }: RoundState): Origin {
  const { owner, thread, cwd, permissions } = run;
  return { round: id, owner, thread, agents: run.lineage.flatMap((link) => link.agent ?? []), cwd, permissions };
}

/** The note on budgets quotes another call, which this card's reader may have no right to see. */
function shownEnding(call: CallState): Ending | undefined {
  const ending = endingOf(call);
  if (ending?.budgetNote) return { ...ending, budgetNote: undefined };
  return ending?.output === undefined ? ending : { ...ending, output: scrubJson(ending.output, secretsOf(call)) };
}

function describe(part: Part, secrets: string[]): string {
  return holdsSecret(part.argument, secrets) ? describeSecretPart(part.kind) : describePart(part);
}

function reasonsIn(assessment: Assessment | undefined, secrets: string[]): CallCard["reasons"] {
  return (assessment?.verdict.findings ?? [])
    .filter((finding) => finding.level !== "allow")
    .map(({ part: index = -1, byMode: _, ...finding }) => {
      const part = assessment?.footprint?.parts[index];
      return extend(finding, { part: part && describe(part, secrets) });
    });
}

function editView({ input, tool: { secrets } }: CallState, edit: Edit, reasons: CallCard["reasons"]): CallCard["edit"] {
  const original = reasonsIn(edit.originalAssessment, secrets);
  const rulesIn = (some: CallCard["reasons"]): string => [...new Set(some.map(({ rule }) => rule))].join("\n");
  return {
    by: edit.by,
    originalArgs: maskSecrets(input.args, secrets),
    originalReasons: rulesIn(original) === rulesIn(reasons) ? undefined : original,
    secrets: changedSecrets(input.args, edit.args, secrets),
  };
}

export function cardOf(call: CallState): CallCard {
  const { tool, assessment, edit, input } = call;
  const parts = assessment?.footprint?.parts ?? [];
  const reasons = reasonsIn(assessment, tool.secrets);
  return {
    id: call.id,
    callId: call.callId,
    tool: tool.name,
    args: maskSecrets(argsOf(call), tool.secrets),
    status: call.phase.status,
    description: tool.description,
    effect: tool.effect,
    risk: tool.risk,
    schema: tool.schema,
    editable: assessment?.card?.editable ?? [],
    secrets: tool.secrets.length > 0 ? tool.secrets : undefined,
    commandArgument: assessment?.card?.commandArgument,
    // It describes the arguments that the model gave.
    preview: edit ? undefined : input.preview,
    footprint: parts.map((part) => ({ kind: part.kind, text: describe(part, tool.secrets) })),
    commands: commandNotes(parts, (part) => !holdsSecret(part.argument, tool.secrets)),
    reasons,
    budgets: assessment?.charges?.map(cardBudgetOf),
    grant: call.grant,
    sources: assessment?.sources,
    requirements: requirementsOf(call),
    approvedBy: call.votes.map((vote) => vote.actor.label),
    remember: rememberOffer(call),
    edit: edit && editView(call, edit, reasons),
    ending: shownEnding(call),
  };
}

/** The card of a call that waits: what it still lacks and, for a `reader`, what they may do about it. */
export function openCardOf(stored: CallState, owner: string, { roster, reader }: CardOptions = {}): CallCard {
  const call = roster ? withValidVotes(stored, owner, roster) : stored;
  const card = cardOf(call);
  const outstanding = outstandingOf(call, owner, roster);
  if (outstanding.length > 0) card.outstanding = outstanding;
  if (reader) {
    const may = !mayDecide(reader, call, owner) ? "nothing" : mayApprove(reader, call, owner) ? "decide" : "deny";
    card.you = { may, approved: call.votes.some(({ actor }) => isSamePerson(actor.name, reader.name)) };
    if (call.voided?.some((name) => isSamePerson(name, reader.name))) card.you.voided = true;
  }
  return card;
}

/** While it is open it lists the calls still to answer; afterwards, all that it held. */
export function requestView(round: RoundState, request: RequestState, options?: CardOptions): ApprovalRequest {
  const { id, fingerprint, status, note, outcome } = request;
  const calls = isOpen(status)
    ? undecidedCalls(round).map((call) => openCardOf(call, round.run.owner, options))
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
  session: Session,
  round: RoundState,
  request: RequestState,
  options?: CardOptions,
): Promise<ApprovalRequest> {
  const view = requestView(round, request, options);
  if (round.messages === undefined) return view;
  const secrets = round.calls.flatMap(secretsOf);
  const messages = await loadMessages(session, round);
  view.messages = messages.map(({ role, content }) => ({ role, content: scrubText(content, secrets) }));
  return view;
}
