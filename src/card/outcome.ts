// What became of a request while, or before, somebody looked at its card.
import type { ApprovalRequest } from "../core/request.js";
import { isOpen } from "../core/states.js";
import { clip } from "../text/visible.js";
import { CAUSE_WORDS, type Statement } from "./words.js";

/** The card on screen is no longer the one that a decision would apply to. */
export function hasChanged(seen: ApprovalRequest, latest: ApprovalRequest): boolean {
  return (
    isOpen(latest.status) && (latest.fingerprint !== seen.fingerprint || latest.calls.length !== seen.calls.length)
  );
}

export function describeChange({ calls }: ApprovalRequest): string {
  const editors = [...new Set(calls.flatMap((call) => call.edit?.by ?? []))];
  const edited = editors.length > 0 ? ` It was edited by ${editors.join(" and ")}.` : "";
  const voided = calls.some((call) => call.you?.voided) ? " Your approval no longer counts." : "";
  return `This request has changed since you opened it.${edited}${voided}`;
}

export function describeTally(approved: number, denied: number): string {
  if (approved > 0 && denied > 0) return `Approved ${approved} and denied ${denied}`;
  return denied > 0 ? "Denied" : "Approved";
}

/** How a request that is no longer open ended, and by whom. */
export function describeOutcome({ status, outcome, calls, note }: ApprovalRequest): Statement {
  const quoting = (reason?: string): string => (reason ? `: “${clip(reason.replace(/\s+/g, " "), 200)}”` : ".");
  // A request with a note was asked again, perhaps after an attempt that took effect.
  if (status === "expired") return { tone: "plain", text: `Expired without an answer.${note ? "" : " Nothing ran."}` };
  if (status === "aborted") return { tone: "plain", text: `Aborted by ${outcome?.by}${quoting(outcome?.reason)}` };
  if (status !== "decided") {
    const ending = calls.find((call) => call.status === "cancelled")?.ending;
    return { tone: "plain", text: `${ending ? CAUSE_WORDS[ending.cause] : "Cancelled"}${quoting(ending?.reason)}` };
  }
  const denied = calls.filter((call) => call.status === "denied");
  const deciders = calls.flatMap((call) => (call.status === "denied" ? (call.ending?.by ?? []) : call.approvedBy));
  const by = [...new Set(deciders)].join(" and ") || outcome?.by;
  const isUnchecked = calls.some((call) => call.edit && call.status === "ready");
  const edited = calls.some((call) => call.edit)
    ? `, with an edit${isUnchecked ? " that the tool has yet to check" : ""}`
    : "";
  const reason = denied.find((call) => call.ending?.reason)?.ending?.reason;
  const text = `${describeTally(calls.length - denied.length, denied.length)} by ${by}${edited}${quoting(reason)}`;
  return { tone: denied.length === 0 && !isUnchecked ? "good" : "plain", text };
}
