// What an open card says about the answer that is being given: its button, what stands in its way, and what it will do.
import type { Answer, DecidedRequest } from "../core/inbox.js";
import type { CallCard } from "../core/request.js";
import { isOpen } from "../core/states.js";
import { describeOutstanding, listNames } from "../wording/holds.js";
import type { Edit } from "./edit-check.js";
import { describeTally } from "./outcome.js";
import { type Statement, toolsOf } from "./words.js";

/** One of the reader's calls, with the answer that the card now gives to it. */
export interface Answering {
  call: CallCard;
  edit: Edit;
  answer: Answer;
}

/** An instruction such as "only half of it" must not be dropped while the whole is approved. */
export const REASON_WITHOUT_DENIAL = "The model is told a reason only with a denial. Clear it to approve.";

const isApproval = ({ answer }: Answering): boolean => answer.decision === "approve";

/** The edit brings in a rule toward which its author's approval cannot count. */
function isHandedOver({ edit: { state, card } }: Answering): boolean {
  return state === "accepted" && card.you !== undefined && card.you.may !== "decide";
}

function needsOf(calls: CallCard[]): string {
  return [...new Set(calls.flatMap((call) => call.outstanding?.map(describeOutstanding) ?? []))].join("; ");
}

export function approveLabel(all: Answering[]): string {
  const approved = all.filter(isApproval);
  const denied = all.length - approved.length;
  if (denied > 0) return approved.length > 0 ? `Approve ${approved.length}, deny ${denied}` : `Deny ${denied}`;
  if (all.length > 1) return all.length === 2 ? "Approve both" : `Approve all ${all.length}`;
  if (approved.some(isHandedOver)) return "Send edit";
  if (approved[0]?.answer.remember) return "Approve always";
  return approved[0]?.answer.args ? "Approve edit" : "Approve";
}

/** Why these answers cannot be sent yet. An empty string blocks without a message, while an edit is checked. */
export function obstacleTo(
  all: Answering[],
  reason: string,
  withoutDenial: string = REASON_WITHOUT_DENIAL,
): string | undefined {
  const approved = all.filter(isApproval);
  const editIn = (state: Edit["state"]): Edit | undefined => approved.find(({ edit }) => edit.state === state)?.edit;
  if (all.length === 0) return "This request is for somebody else to decide.";
  if (approved.some(({ call }) => call.you?.may === "deny")) return "Somebody other than its owner must approve.";
  if (editIn("refused")) return "Correct or discard the edit to approve.";
  if (editIn("unchecked"))
    return `${editIn("unchecked")?.failure} Your edit is kept, and will be checked when it can be.`;
  if (reason.trim() && approved.length === all.length) return withoutDenial;
  const isReasonUnused = all.every((each) => isApproval(each) || each.answer.reason !== undefined);
  if (reason.trim() && approved.length > 0 && isReasonUnused)
    return "Each denial has a reason of its own, so the model would not be told this one. Clear it to go on.";
  if (editIn("checking")) return "";
  const isNew = (each: Answering): boolean =>
    !isApproval(each) || each.answer.args !== undefined || !each.call.you?.approved;
  return all.some(isNew) ? undefined : "You have approved, and it waits for others. You may still deny or edit it.";
}

/** What sending would do to other people's approvals, and who else must approve. */
export function describeOtherApprovals(all: Answering[]): Statement | undefined {
  const approved = all.filter(isApproval);
  const votersOn = (some: Answering[]): string =>
    listNames([...new Set(some.flatMap(({ call }) => call.approvedBy))], "and");
  const edited = approved.filter(({ edit }) => edit.state === "accepted");
  const handedOver = edited.filter(isHandedOver).map(({ edit }) => edit.card);
  const cancelled = votersOn(edited) && `Your edit cancels the approval of ${votersOn(edited)}.`;
  const handOver =
    handedOver.length > 0 && `With this edit it is for others to approve: it needs ${needsOf(handedOver)}.`;
  // "It still needs others" is said only where that is certain, since it makes a person read less carefully.
  const needsOthers = approved.some(({ edit }) => edit.card.outstanding?.some(({ more }) => more > 1));
  if (cancelled || handOver) {
    return {
      tone: "warn",
      text: [cancelled, handOver || (needsOthers && "It will still need others.")].filter(Boolean).join(" "),
    };
  }
  if (approved.some(({ call }) => call.you?.voided)) {
    return { tone: "warn", text: "It was edited after you approved it, so your approval no longer counts." };
  }
  if (!votersOn(approved)) return undefined;
  const rest = needsOthers ? "It still needs others." : "Yours may be the last approval that it needs.";
  return { tone: "good", text: `Approved so far by ${votersOn(approved)}. ${rest}` };
}

/** The lines that confirm a decision. An edit is not called approved: its tool checks it only when it is to run. */
export function describeSent(all: Answering[], after: DecidedRequest): string[] {
  const edited = all.filter(({ answer }) => answer.args);
  const rest = all.filter(({ answer }) => !answer.args);
  const approved = rest.filter(isApproval).length;
  const toolsIn = (some: Answering[]): string => toolsOf(some.map(({ call }) => call));
  const needs = needsOf(after.calls);
  const next = isOpen(after.status)
    ? needs && `It now needs ${needs}.`
    : "It runs if the tool accepts it, and otherwise comes back.";
  return [
    ...(rest.length > 0 ? [`${describeTally(approved, rest.length - approved)}: ${toolsIn(rest)}`] : []),
    ...(edited.length > 0 ? [`Sent your edit of ${toolsIn(edited)}. ${next}`] : []),
    ...after.notices,
  ];
}
