// A round's state, and what can be read off it. A step replaces the values that are marked readonly, and never changes
// them in place, so that it can share them with the state before it.

import type { Pause } from "../../core/agent-pause.js";
import type { Ending } from "../../core/ending.js";
import { notFound } from "../../core/errors.js";
import type { SignInMethod } from "../../core/events.js";
import type { Footprint } from "../../core/footprint.js";
import type { Grant } from "../../core/inbox.js";
import type { Json, JsonObject } from "../../core/json.js";
import type { RunContext, TurnMark } from "../../core/ledger.js";
import type { GrantPattern, Requirement, Verdict } from "../../core/policy.js";
import type { CallCard } from "../../core/request.js";
import { isOpen, isUnclaimed, type RequestStatus, type ResultStatus, type RoundStatus } from "../../core/states.js";
import type { ToolDefinition } from "../../core/tool.js";
import type { ValueSource } from "../../core/value-source.js";
import type { Charge } from "../../policy/budgets.js";
import type { SourceLabel } from "../../policy/passages.js";

/** Where a call is in its life. core/states.ts lists the moves between them. */
export type Phase = Readonly<
  | { status: "submitted" | "reviewing" | "waiting" | "held" }
  /** An approval expires if the call is not claimed by `claimBy`. */
  | { status: "ready"; claimBy?: number }
  | { status: "running"; leaseUntil: number }
  /** `verifyDue`: the outcome is unknown, and the tool's `verify` has yet to be asked. */
  | { status: ResultStatus; ending: Ending; verifyDue?: boolean }
>;

/** A person or an automatic approver who acts on a round. */
export interface Actor {
  /** As the audit trail shows it, such as `cli:ana`. */
  label: string;
  /** The person, whichever channel they use. */
  name: string;
  groups: string[];
  admin: boolean;
  automatic: boolean;
  via?: SignInMethod;
  /** Their account as it was when they voted on a call with requirements, to tell what it has lost since. */
  account?: { createdAt: number; groups: string[]; admin: boolean };
}

export interface Vote {
  actor: Actor;
  remember?: { pattern?: GrantPattern; scope: Grant["scope"]; expiresInMs?: number };
}

/** The policy's verdict on one version of a call's arguments. */
export interface Assessment {
  fingerprint: string;
  verdict: Verdict;
  footprint?: Footprint;
  /** Its cost under each budget that selects it. */
  charges?: Charge[];
  /** What the tool's `facts` gave. After an edit, and until its claim, they are those of the arguments before it. */
  facts?: Json;
  /** What the policy's `sources` make of it, and where its values came from. */
  label?: SourceLabel;
  sources?: ValueSource[];
  /** What the model is told if the call is over a budget, and never runs. */
  budgetNote?: string;
  /** Worked out only for a call that a person will see. */
  card?: {
    editable: string[];
    commandArgument?: string;
    patterns: GrantPattern[];
    /** A grant of one of `patterns` would cover no other tool's calls. */
    ownToolOnly?: true;
    whyNoPattern?: string;
  };
}

/** A call as its model made it. Where `parsed` is false, `args` is empty and `raw` has what came. */
export interface CallInput {
  parsed: boolean;
  args: JsonObject;
  raw?: Json;
  preview?: string;
}

export interface Edit {
  by: string;
  automatic: boolean;
  args: JsonObject;
  originalAssessment: Assessment;
}

/** One claim of a call. Only a retry gives a call a second. */
export interface Attempt {
  /** The fencing token of its claim. */
  token: string;
  /** Its tool has returned or thrown. */
  settled?: boolean;
  /** Its caller gave up on it, but the tool had not stopped. */
  stillRunning?: boolean;
}

export interface CallState {
  id: string;
  callId: string;
  /** The provider's ids for it in repeats of its turn. */
  aliases?: readonly string[];
  tool: Readonly<ToolDefinition>;
  input: Readonly<CallInput>;
  /** Of the arguments as they are now. Absent where they could not be parsed. */
  assessment?: Readonly<Assessment>;
  edit?: Readonly<Edit>;
  phase: Phase;
  /** The `require` rules that matched when it was asked. An edit can add to them, and never takes one away. */
  requirements: readonly Requirement[];
  /** The `requirementKey` of each requirement that has escalated. */
  escalated?: readonly string[];
  votes: readonly Vote[];
  /** The names of those whose votes an edit took away, and who have not voted since. */
  voided?: readonly string[];
  /** The grant that last let it through. It may have been revoked since. */
  grant?: Readonly<NonNullable<CallCard["grant"]>>;
  /** Oldest first. */
  attempts: readonly Readonly<Attempt>[];
  /** The totals of which it has taken a share, with their budgets' names. A share may since have expired. */
  shares?: Readonly<Record<string, string>>;
  /** From the judgement on which it last started, or else its first. */
  label?: SourceLabel;
  /** Ids of the grants made by approving it. */
  grantsMade?: readonly string[];
  /** The ending that a caller has had, where a later one may differ. Replays keep giving it. */
  deliveredEnding?: Ending;
  /** An attempt's success, reported when the call had ended otherwise or had moved on to another attempt. */
  lateEnding?: Ending;
  /** When its host's own prompt last opened. */
  promptedAt?: number;
  /** A yes in its host's own prompt has been recorded. */
  promptAnswered?: true;
  /** Identifies the operator's resolution or host's report that last moved it, so that a repeat is recognised. */
  resolution?: string;
}

export interface RequestState {
  id: string;
  status: RequestStatus;
  calls: readonly string[];
  /** Counts edits and reopenings, so that a fingerprint never comes back. */
  revision: number;
  fingerprint: string;
  /** The fingerprint that is assumed for a decision that gives none. An edit makes it stale. */
  openingFingerprint: string;
  createdAt: number;
  expiresAt?: number;
  remindAt?: number;
  reminded?: boolean;
  /** By the key of each requirement that has yet to escalate. */
  escalateAt?: Readonly<Record<string, number>>;
  /** While automatic approvers are being asked: the end of their lease. */
  reviewUntil?: number;
  /** The model that has been asked, and has yet to answer. */
  reviewer?: string;
  note?: string;
  /** The decisions accepted so far. One that is sent again gets the same notices. */
  decisions: readonly { hash: string; notices: string[] }[];
  outcome?: Readonly<{ at: number; by?: string; reason?: string }>;
}

/** The calls of one model turn, and the requests for approval about them. */
export interface RoundState {
  id: string;
  threadId: string;
  gate: string;
  /** The id of the submission that made it. */
  operation: string;
  key?: string;
  turn?: Readonly<TurnMark>;
  /** Digest of the calls of a caller without ids, by which a retry finds them. */
  identity?: string;
  /** Grows with every step that has events. */
  version: number;
  createdAt: number;
  /** When `version` last grew or, for a deadline that was noticed late, when it should have. */
  changedAt: number;
  run: Readonly<RunContext>;
  /** Every run, with its ancestors, that submitted or re-attached. Cancelling any of them cancels the round. */
  runIds: readonly string[];
  /** The name of the server's key that submitted it. */
  agentKey?: string;
  /** The W3C trace context of its submission. */
  traceparent?: string;
  /** Hash of the policy that last asked about it, so that any inbox can judge an edit. */
  policy?: string;
  /** Hash of its list of chat messages. */
  messages?: string;
  hasCheckpoint: boolean;
  /** Its unclaimed calls are cancelled once no caller renews the waiter's lease. */
  attached: boolean;
  /** The caller that waits for it, and the end of its lease. Only an attached round, or one without ids, has one. */
  waiter?: Readonly<{ id: string; until: number }>;
  /** The pause that last kept one of its calls from starting, until that pause ends. */
  paused?: Readonly<Pause>;
  /** It was cancelled or aborted, so no further call starts. */
  stopped: boolean;
  /** A caller has had its results. */
  delivered: boolean;
  /** A caller without ids took over its results when they were this old. */
  resultAgeMs?: number;
  requests: RequestState[];
  calls: CallState[];
}

export function callOf(round: RoundState, id: string): CallState {
  const call = round.calls.find((each) => each.id === id);
  if (!call) throw notFound("call", id);
  return call;
}

export function requestOf(round: RoundState, id: string): RequestState {
  const request = round.requests.find((each) => each.id === id);
  if (!request) throw notFound("request", id);
  return request;
}

/** The arguments that run. */
export function argsOf({ edit, input }: CallState): JsonObject {
  return (edit ?? input).args;
}

export function endingOf({ phase }: CallState): Ending | undefined {
  return "ending" in phase ? phase.ending : undefined;
}

export function isVerifyDue({ phase }: CallState): boolean {
  return "ending" in phase && phase.verifyDue === true;
}

export function isOver({ phase }: CallState): boolean {
  return "ending" in phase && !phase.verifyDue;
}

export function statusOf(round: RoundState): RoundStatus {
  if (!round.calls.every(isOver)) return "pending";
  return round.stopped ? "aborted" : "done";
}

export function openRequestOf(round: RoundState): RequestState | undefined {
  return round.requests.find((request) => isOpen(request.status));
}

export function lastRequestFor(round: RoundState, call: CallState): RequestState | undefined {
  return round.requests.findLast((request) => request.calls.includes(call.id));
}

/** The calls that an open request still needs an answer for. */
export function undecidedCalls(round: RoundState): CallState[] {
  return round.calls.filter(({ phase }) => phase.status === "waiting" || phase.status === "reviewing");
}

/** Calls run in order, and none while a request is open or a pause lasts. A round of reads alone may run at once. */
export function claimableCalls(round: RoundState): CallState[] {
  if (round.paused || openRequestOf(round)) return [];
  const remaining = round.calls.filter((call) => !isOver(call));
  const onlyReads = round.calls.every((call) => call.tool.effect === "read");
  return (onlyReads ? remaining : remaining.slice(0, 1)).filter(({ phase }) => phase.status === "ready");
}

export function earliest(...times: (number | undefined)[]): number | undefined {
  let first: number | undefined;
  for (const time of times) if (time !== undefined && (first === undefined || time < first)) first = time;
  return first;
}

/** When an attached round's unclaimed calls lose their waiter. */
export function abandonedAt({ attached, calls, waiter }: RoundState): number | undefined {
  return attached && calls.some(({ phase }) => isUnclaimed(phase.status)) ? waiter?.until : undefined;
}

/** When time alone will next change the round. */
export function dueAt(round: RoundState): number | undefined {
  const request = openRequestOf(round);
  let due = earliest(request?.expiresAt, request?.reviewUntil, abandonedAt(round));
  if (request) due = earliest(due, request.remindAt, ...Object.values(request.escalateAt ?? {}));
  for (const { phase } of round.calls) {
    if (phase.status === "running") due = earliest(due, phase.leaseUntil);
    if (phase.status === "ready") due = earliest(due, phase.claimBy);
  }
  return due;
}
