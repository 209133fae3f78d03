import type { Pause } from "./agent-pause.js";
import type { Cause, Ending } from "./ending.js";
import type { AuditEvent } from "./events.js";
import type { Bindings, Footprint, WatchedPath } from "./footprint.js";
import type { Json, JsonObject } from "./json.js";
import type { Limits } from "./limits.js";
import type { Mode, OnAsk, PolicySource } from "./policy.js";
import type { ApprovalRequest, ChatMessage } from "./request.js";
import type { CallStatus, RoundStatus } from "./states.js";
import type { ToolDefinition } from "./tool.js";

export interface ThreadName {
  owner: string;
  thread: string;
}

/** One run in a chain of runs, outermost first. */
export interface RunLink {
  id: string;
  agent?: string;
  mode?: Mode;
  /** The workspace of a policy that has no file. */
  cwd?: string;
  /** Can only tighten the ledger's. */
  policy?: PolicySource;
  onAsk?: OnAsk;
  /** Set where this run replaced its parent's permissions. The parent's rules are still judged with these. */
  parentPermissions?: JsonObject;
  /** This child was handed its parent's conversation, so its user is the same person, and not a model. */
  handoff?: boolean;
}

export interface RunContext extends ThreadName {
  lineage: RunLink[];
  cwd: string;
  home: string;
  permissions: JsonObject;
  unattended: boolean;
}

/** What only the gate can find wrong with a call. */
export interface Problem {
  cause: Extract<Cause, "invalid_arguments" | "unknown_tool" | "precondition">;
  reason: string;
}

export interface CallContent {
  callId: string;
  tool: ToolDefinition;
  /** False where the arguments could not be parsed. `args` is then empty, and `raw` has what came. */
  parsed: boolean;
  args: JsonObject;
  /** The arguments as the model gave them, where parsing changed them. */
  raw?: Json;
}

export interface SubmittedCall extends CallContent {
  problem?: Problem;
  footprint?: Footprint;
  /** What the tool's `facts` gave, for conditions. */
  facts?: Json;
  preview?: string;
}

/** Where in a conversation an adapter's round was made, so that it can be found when a transcript has lost it. */
export interface TurnMark {
  /** Digest of the chain of agents whose conversation it is. */
  agent: string;
  /** How many messages the user had sent, and a digest of the last. */
  userMessages: number;
  lastUserMessage: string;
  /** Digest of the app's key for the user's turn. With it, a repeat may have other ids for the same calls. */
  key?: string;
  /** The tools whose approvals outlive the turn. */
  background?: string[];
  /** One of its calls starts a sub-agent. That counts as a read, though the sub-agent may do more. */
  startsAgent?: boolean;
}

export interface Submission {
  /** Also names this caller as the round's waiter. */
  operation: string;
  gate: string;
  run: RunContext;
  calls: SubmittedCall[];
  key?: string;
  turn?: TurnMark;
  /** The caller has no ids: an identical call that has lost its own caller is taken over. */
  rejoin?: boolean;
  attached?: boolean;
  /** How long this caller counts as alive without renewing. Used with `rejoin` and `attached`. */
  leaseMs: number;
  messages?: ChatMessage[];
  /** JSON text. */
  state?: string;
  /** The W3C trace context in which it is submitted. */
  traceparent?: string;
  /** Also claims the first call, in the same commit, if the round is new and that call may start at once. */
  claim?: Pick<Claim, "token" | "leaseMs" | "release">;
}

/** A call as its agent sees it: secrets are not masked. */
export interface CallView extends CallContent {
  id: string;
  /** The provider's ids for it in repeats of its turn. */
  aliases?: readonly string[];
  status: CallStatus;
  fingerprint: string;
  edit?: { by: string; automatic: boolean; originalArgs: JsonObject };
  attempts: number;
  /** The outcome is unknown, and the tool's `verify` has yet to be asked. */
  verifyDue?: boolean;
  /** The ending first delivered. */
  ending?: Ending;
  resolution?: Ending;
}

export interface RoundView {
  id: string;
  /** Grows with every change. */
  version: number;
  status: RoundStatus;
  key?: string;
  turn?: TurnMark;
  run: RunContext;
  /** Aborted or cancelled: a tool that is still running should stop. */
  stopped: boolean;
  /** Keeps its calls from starting. */
  paused?: Pause;
  /** Its waiter must keep renewing. */
  leased: boolean;
  /** A caller has had its results. */
  delivered: boolean;
  request?: ApprovalRequest;
  calls: CallView[];
  /** Ids of the calls that may be claimed now. */
  claimable: string[];
  /** Only in the reply that grants a claim, from `submit` or `claim`: the id of the call that may start. */
  claimed?: string;
  /** A caller without ids has taken over results that were this old. Absent under a second. */
  resultAgeMs?: number;
  /** Of the submission that made it. */
  traceparent?: string;
  /** JSON text. Only from `submit`, `resume` and `resumable`. */
  state?: string;
}

export interface Claim {
  round: string;
  call: string;
  /** The operation's id, and from then on the fencing token. */
  token: string;
  leaseMs: number;
  waiter: string;
  /** Of the stored call that the gate has just checked. */
  fingerprint: string;
  /** The tool, and what the call would do, as they are now. */
  tool: ToolDefinition;
  footprint?: Footprint;
  facts?: Json;
  problem?: Problem;
  /** The claiming run's, which may be stricter than the submitting run's was. */
  lineage?: RunLink[];
  /** The caller's host runs the tool, so a granted claim ends the call as `released`, with no lease. */
  release?: boolean;
}

/** A host's report of how a released call ended. It may come from any process. */
export interface HostReport extends ThreadName {
  /** The host's id for the call. */
  callId: string;
  ending: Ending & { cause: "returned" | "threw" };
}

/**
 * A host's report on its own prompt, in which it put a round's ordinary ask to its user. `shown`: the prompt is about
 * to open beside the request. `asked`: it takes the request's place. Under a pause it must do neither, and the round
 * says so. It only records: no answer lets anybody claim the call, counts as a vote, or makes a grant.
 */
export interface PromptAnswer {
  round: string;
  host: string;
  answer: "shown" | "asked" | "yes" | "no";
}

export interface Settlement {
  round: string;
  call: string;
  token: string;
  ending: Ending & { cause: "returned" | "threw" | "interrupted" };
  /** With `interrupted`: the tool has not stopped. Until it is settled again, no `verify` can find it absent. */
  stillRunning?: boolean;
  /** If this finishes the round, the caller is there to take its results. */
  deliver: boolean;
}

export interface Verification extends Pick<Ending, "output" | "truncated"> {
  round: string;
  call: string;
  attempt: number;
  finding: "happened" | "absent" | "unsure";
}

/** What a gate must know of the policies in order to prepare a call. */
export interface Terms {
  bindings: Bindings;
  watched: WatchedPath[];
  /** Names of MCP servers. */
  trustHints: string[];
  limits: Limits;
  /** Of each policy in the chain. `.` is the run's folder. */
  workspaces: string[];
  /** Of the ledger's own policy. Absent from a server of an earlier version. */
  mode?: Mode;
  /** A policy in the chain asks about sources, so a thread must be shown all of its calls. */
  hasSources?: boolean;
  /** For a sandbox to hide. */
  storePaths: string[];
}

/** What the erasure of an owner did. */
export interface Erased {
  /** Names it on the audit trail, which does not keep the owner's name. */
  erasure: string;
  threads: number;
  rounds: number;
  events: number;
  /** The rounds that had not finished, each with its open request if it had one. */
  cancelled: { round: string; request?: string }[];
}

export interface Subscription {
  /** Resolves once every event committed so far has been passed on. */
  catchUp(): Promise<void>;
  stop(): void;
}

/**
 * All that an agent can do. Nothing here approves. Every write may be repeated after a lost reply: it is
 * recognised by its operation id or token, or changes nothing the second time.
 */
export interface Ledger {
  /** What a gate must know to prepare this chain's calls. */
  terms(lineage: RunLink[]): Promise<Terms>;
  submit(submission: Submission): Promise<RoundView>;
  /** The round, as soon as it is past `version`, or when the time or the signal runs out. */
  wait(query: { round: string; version: number; waitMs: number }, signal?: AbortSignal): Promise<RoundView>;
  /** The tool may start only if `granted`. */
  claim(claim: Claim): Promise<{ granted: boolean; round: RoundView }>;
  /** Extends a claim's lease by its token, or a waiter's by its id. False once it has been lost. */
  renew(lease: { round: string; holder: string; leaseMs: number }): Promise<boolean>;
  settle(settlement: Settlement): Promise<RoundView>;
  /** Ends the thread's newest released call with this id. False, with nothing changed, if there is none. */
  report(report: HostReport): Promise<boolean>;
  recordPrompt(answer: PromptAnswer): Promise<RoundView>;
  verify(verification: Verification): Promise<RoundView>;
  /** The waiter leaves, taking the results if `deliver` and there are any. */
  leave(departure: { round: string; waiter: string; deliver: boolean }): Promise<RoundView>;
  cancelRound(round: string): Promise<RoundView>;
  cancelRun(run: ThreadName & { run: string; reason?: string }): Promise<void>;
  resumable(gate: string): Promise<RoundView[]>;
  /** The thread's recent rounds that have a `turn` and that asked or do more than read, oldest first. */
  turns(query: ThreadName & { gate: string }): Promise<RoundView[]>;
  /** Announces an open request again. Refused if a call still needs a tool that is not in `tools`. */
  resume(query: { round: string; gate: string; tools: string[] }): Promise<RoundView>;
  deleteThread(thread: ThreadName): Promise<void>;
  /** Passes on the later events of gates of this name, from any process. Keeps no process alive. */
  subscribe(gate: string, listener: (event: AuditEvent) => void): Subscription;
}
