import type { Pause, PauseScope } from "./agent-pause.js";
import type { BudgetTotal } from "./budget.js";
import type { AuditEvent, EventQuery } from "./events.js";
import type { ApprovalRequest, CallCard, Origin } from "./request.js";
import type { CallStatus, RequestStatus } from "./states.js";

/** A person's name, with the groups that the host program vouches for. Without `groups`, those of their account. */
export type Person = string | { name: string; groups?: string[] };

export interface RememberOptions {
  match?: "exact" | "pattern";
  /** One of the card's patterns. Default: the narrowest. */
  pattern?: string;
  /** `owner` and `project` mean the same: all of this owner's threads in this workspace. */
  scope?: "thread" | "owner" | "project";
  /** Such as `"8h"`, or milliseconds. */
  expiresIn?: string | number;
}

export interface Answer {
  /** `id` of one of the request's calls. */
  call: string;
  decision: "approve" | "deny";
  /** Replaces all the arguments. Ignored beside a denial. */
  args?: Record<string, unknown>;
  /** Also makes a grant. `true` is this exact call in this thread. */
  remember?: boolean | RememberOptions;
  /** What the model is told of a denial. Ignored beside an approval. */
  reason?: string;
}

export interface Decision {
  by: Person;
  fingerprint: string;
  /** One for each call. */
  answers: Answer[];
  /** For every denial without its own. */
  reason?: string;
  /** For the audit trail, where all who see any call of the request can read it. The model is not told it. */
  comment?: string;
}

export interface Approval extends Pick<Answer, "args" | "remember">, Pick<Decision, "comment"> {
  by: Person;
  /** May be left out only while the request carries no edit. */
  fingerprint?: string;
}

export interface Refusal extends Pick<Decision, "comment"> {
  by: Person;
  reason?: string;
}

/** The request after a decision, and what the approver should be told, such as why nothing was remembered. */
export interface DecidedRequest extends ApprovalRequest {
  notices: string[];
}

export interface RequestQuery {
  /** Default: `open`, which is listed oldest first. The rest are listed newest first. */
  status?: "open" | "all" | RequestStatus;
  owner?: string;
  thread?: string;
  idPrefix?: string;
  /** The id of the last request of the page before. */
  after?: string;
  limit?: number;
}

export interface Resolution {
  by: Person;
  outcome: "happened" | "absent" | "retry";
  reason?: string;
  /** The attempt that was looked into. With it, a resolution sent twice cannot apply to a later attempt. */
  attempt?: number;
}

/** A call whose outcome nobody knows yet. */
export interface UnknownCall extends CallCard, Origin {
  attempt: number;
}

/** Any call that was ever submitted, whether or not it needed a person. */
export interface PastCall extends CallCard, Origin {
  createdAt: string;
  /** The request that last held it. */
  request?: string;
  /** It is the reader's own, and went to other approvers. Its arguments, reasons and result are left out. */
  routed?: boolean;
}

export interface HistoryQuery {
  /** Words that must all occur. A secret is never searched. */
  search?: string;
  status?: CallStatus;
  tool?: string;
  owner?: string;
  /** Somebody who approved, edited or ended it. */
  by?: string;
  /** When it was submitted, in milliseconds. `until` is left out. */
  since?: number;
  until?: number;
  /** Also list the reader's own calls that went to other approvers. */
  routed?: boolean;
  /** The id of the last call of the page before. */
  after?: string;
  limit: number;
}

export interface Grant {
  id: string;
  owner: string;
  /** Where it was made. */
  thread: string;
  scope: "thread" | "owner";
  match: "exact" | "pattern";
  tool: string;
  /** Its call was asked about only for its commands, paths and hosts. Such a pattern covers other tools' calls too. */
  byFootprint?: boolean;
  /** What it allows, in words. */
  label: string;
  by: string;
  createdAt: string;
  expiresAt?: string;
}

/** What people, and the programs that speak for them, can do. */
export interface Inbox {
  /** By default the open requests, oldest first. */
  list(query?: RequestQuery): Promise<ApprovalRequest[]>;
  /** With `by`, each open call says what that person may do. On a server it is always whoever is signed in. */
  get(id: string, options?: { by?: Person }): Promise<ApprovalRequest>;
  /** Answers every call at once. The first decision wins, and sending the same one again succeeds. */
  decide(id: string, decision: Decision): Promise<DecidedRequest>;
  /** Approves every call. `args` needs a request of one call. */
  approve(id: string, approval: Approval): Promise<DecidedRequest>;
  /** Denies every call. The model is told the reason. */
  deny(id: string, refusal: Refusal): Promise<DecidedRequest>;
  /** Ends the whole round, so that nothing more in it runs. */
  abort(id: string, refusal: Refusal): Promise<ApprovalRequest>;
  /** The card as an edit would leave it, or the error that the edit would get. Changes nothing. */
  tryEdit(id: string, edit: { call: string; args: Record<string, unknown> }): Promise<CallCard>;
  /** The calls whose outcome is unknown. */
  unknown(query?: { owner?: string }): Promise<UnknownCall[]>;
  /** Says how an unknown call ended. `retry` makes its round resumable. */
  resolve(call: string, resolution: Resolution): Promise<CallCard>;
  /** The grants in force. */
  grants(query?: { owner?: string; thread?: string }): Promise<Grant[]>;
  /** Revokes one grant by its id, or all that were made in a thread, and returns them. */
  revoke(target: string | { owner: string; thread: string }, options?: { by?: Person }): Promise<Grant[]>;
  /** The totals that are in use, most recently used first. Default: at most 100. */
  budgets(query?: { name?: string; idPrefix?: string; limit?: number }): Promise<BudgetTotal[]>;
  /** Sets one total to zero, given its id, or its budget's name and its value of `by`. Returns it as it was. */
  resetBudget(total: string | { name: string; for?: string }, options: Refusal): Promise<BudgetTotal>;
  pauses(): Promise<Pause[]>;
  /** Once this has resolved, no call that the pause covers starts. They wait. */
  pause(scope: PauseScope, options: Refusal): Promise<Pause>;
  /** Ends the pause that has exactly this scope, if there is one. Returns the pauses that remain. */
  unpause(scope: PauseScope, options: { by: Person }): Promise<Pause[]>;
  /** Cancels every round of an agent, a server's key or an owner that has an open request. Returns the requests' ids. */
  withdraw(scope: PauseScope & { key?: string }, options: Refusal): Promise<string[]>;
  /** The audit trail, oldest first. */
  events(query?: EventQuery): Promise<AuditEvent[]>;
}

/** Somebody whom the host app has signed in. They have only the groups that it gives here. */
export interface SignedInPerson {
  /**
   * A rule's `approvers` match names as well as groups, so somebody named `finance` decides for finance. Use an id
   * that users cannot choose, or give every name a prefix, as in `user:ana`.
   */
  name: string;
  groups?: readonly string[];
  /** Default: false. An admin sees and decides every owner's requests, except those that a rule sends to others. */
  admin?: boolean;
}

/** One person's inbox. To them, what they may not see does not exist. */
export interface PersonalInbox extends Pick<Inbox, "list" | "tryEdit" | "unknown" | "grants" | "events"> {
  get(id: string): Promise<ApprovalRequest>;
  decide(id: string, decision: Omit<Decision, "by">): Promise<DecidedRequest>;
  approve(id: string, approval?: Omit<Approval, "by">): Promise<DecidedRequest>;
  deny(id: string, refusal?: Omit<Refusal, "by">): Promise<DecidedRequest>;
  abort(id: string, refusal?: Omit<Refusal, "by">): Promise<ApprovalRequest>;
  resolve(call: string, resolution: Omit<Resolution, "by">): Promise<CallCard>;
  revoke(target: Parameters<Inbox["revoke"]>[0]): Promise<Grant[]>;
}
