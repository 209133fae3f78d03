import type { Answer, Decision, Person } from "./inbox.js";
import type { ApprovalRequest, CallCard } from "./request.js";
import type { Reviewer } from "./review.js";

export type ApproverReply =
  | "defer"
  | "approve"
  | "deny"
  /** One answer for every call. */
  | (Omit<Answer, "call"> & { by?: Person })
  | { decision: "abort"; by?: Person; reason?: string }
  | (Partial<Decision> & Pick<Decision, "answers">);

export interface ApproverContext {
  /** Aborted when the request is answered elsewhere, or nobody waits for it here any more. */
  signal: AbortSignal;
  /** Why this approver's last reply was refused. Only a person is asked again. */
  refusal?: string;
  /** The card as an edit would leave it. Rejects with the error that the edit would get. */
  tryEdit(edit: { call: string; args: Record<string, unknown> }): Promise<CallCard>;
}

/** Asked in order, once the request is committed. One that throws has deferred. */
export interface Approver {
  (request: ApprovalRequest, context: ApproverContext): ApproverReply | Promise<ApproverReply>;
  /**
   * Set it where a person gives the reply. Without it the approver is automatic: it is asked first and only
   * once, never satisfies a `require` rule, and never makes a grant.
   */
  person?: boolean;
  /** Who that person is, where it is always the same. Their card then says what they may do. */
  by?: Person;
  /** @internal Set by `reviewer()`. Such an approver is asked after the other automatic ones, and its reviews are recorded. */
  reviewer?: Reviewer;
}
