// A decision, whichever way it was written, in the one form that the ledger applies and recognises again.
import { HoldpointError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { type Limits, limitExceeded } from "../../core/limits.js";
import type { InboxInput } from "../../schema/inbox-input.js";
import type { CallRecord, RequestRecord, RoundRecord } from "../../store/records.js";
import type { Visitor } from "./actor.js";
import { plainEdit } from "./edit.js";

type GivenAnswer = InboxInput["decision"]["answers"][number];

export type Mark =
  | { decision: "deny"; reason?: string }
  | { decision: "approve"; args?: JsonObject; remember?: Exclude<GivenAnswer["remember"], boolean> };

export interface Ballot {
  actor: Visitor;
  /** Absent: the card as it was first shown. */
  fingerprint?: string;
  /** One mark for every call that the actor may decide, or one for each call by its id. */
  marks: Mark | [call: string, mark: Mark][];
}

export function checkReason(reason: string | undefined, limits: Limits): string | undefined {
  if (reason === undefined || reason.length <= limits.reasonCharacters) return reason;
  // An emoji is two code units and one character.
  if (reason.length <= 2 * limits.reasonCharacters && [...reason].length <= limits.reasonCharacters) return reason;
  throw limitExceeded(limits, "reasonCharacters", "The length of the reason");
}

/** Drops what does not count: an edit beside a denial, a reason beside an approval. */
export function markOf({ decision, args, remember, reason }: Omit<GivenAnswer, "call">, limits: Limits): Mark {
  if (decision === "deny") return { decision, reason: checkReason(reason, limits) };
  return {
    decision,
    args: args === undefined ? undefined : plainEdit(args, limits),
    remember: remember === true ? {} : remember || undefined,
  };
}

export function marksOf({ answers, reason }: Omit<InboxInput["decision"], "by">, limits: Limits): Ballot["marks"] {
  return answers.map((answer) => [answer.call, markOf({ ...answer, reason: answer.reason ?? reason }, limits)]);
}

export function hasEdit({ marks }: Ballot): boolean {
  const all = Array.isArray(marks) ? marks.map(([, mark]) => mark) : [marks];
  return all.some((mark) => mark.decision === "approve" && mark.args !== undefined);
}

/** What two ballots share when they are the same decision. */
export function essenceOf({ actor, fingerprint, marks }: Ballot, request: RequestRecord): unknown {
  const byCall = Array.isArray(marks) ? marks : request.calls.map((call) => [call, marks] as const);
  const sorted = byCall.toSorted(([a], [b]) => (a < b ? -1 : 1));
  // With another group, the same answer may count toward more.
  return [actor.name, actor.automatic, fingerprint ?? request.openingFingerprint, sorted, ...actor.groups.toSorted()];
}

function invalid(message: string): HoldpointError {
  return new HoldpointError("invalid_decision", message);
}

/** Pairs each of `theirs` with its mark. Every one of them must be answered, once. */
export function pairMarks(round: RoundRecord, theirs: CallRecord[], marks: Ballot["marks"]): [CallRecord, Mark][] {
  if (!Array.isArray(marks)) {
    if (marks.decision === "approve" && marks.args && theirs.length > 1) {
      throw invalid(`This request has ${theirs.length} calls, so an edit must name its call. Answer each of them.`);
    }
    return theirs.map((call) => [call, marks]);
  }
  const byCall = new Map(marks);
  if (byCall.size < marks.length) throw invalid("A call is answered twice. Answer each once.");
  // Another approver may have denied one a moment ago, which no answer can undo.
  const answerable = [...theirs, ...round.calls.filter((call) => call.status === "denied")];
  const stray = marks.find(([id]) => !answerable.some((call) => call.id === id));
  if (stray) throw invalid(`${stray[0]} is not the id of a call that is yours to answer in this request.`);
  return theirs.map((call) => {
    const mark = byCall.get(call.id);
    if (!mark) throw invalid(`Call ${call.id} (${call.tool.name}) has no answer. Answer every call at once.`);
    return [call, mark];
  });
}
