// The ledger as a server sees it: one object that acts for many callers. src/server imports nothing else from here.
import { type AgentCaller, type Caller, viewerOf } from "../accounts/caller.js";
import type { TriedChange } from "../core/access.js";
import type { ApiReplies, EventPage } from "../core/api.js";
import type { Ending } from "../core/ending.js";
import type { HistoryQuery, Inbox, PastCall, RequestQuery } from "../core/inbox.js";
import type { Erased, Ledger, RoundView } from "../core/ledger.js";
import type { Queue } from "../core/queue.js";
import type { ApprovalRequest, Shortfall } from "../core/request.js";
import { extend } from "../runtime/extend.js";
import { linkedController } from "../runtime/signals.js";
import type { AgentInput } from "../schema/agent-input.js";
import type { Backlog } from "../store/rounds.js";
import { agentLedger } from "./agent/agent-ledger.js";
import { ownerFor } from "./agent/ownership.js";
import { resumablePage } from "./agent/resume.js";
import { wait } from "./agent/wait.js";
import type { LedgerContext } from "./context.js";
import { currentCursor, type EventSearch, listEvents } from "./inbox/events.js";
import { getCall, pageOfHistory } from "./inbox/history.js";
import { callerInbox, checkReason } from "./inbox/inbox.js";
import { backlogOf, pageOfRequests } from "./inbox/queries.js";
import { queueOf } from "./inbox/queue.js";
import { findShortfalls, shortfallsAfter } from "./inbox/shortfalls.js";
import { sendTestRequest } from "./inbox/test-request.js";
import { type Meter, meterStore } from "./measurements.js";
import { PAGE_CHARACTERS } from "./page.js";
import { boundedResult } from "./remote/bounds.js";
import { claimFor } from "./remote/claim.js";
import { submitFor } from "./remote/submit.js";
import { sweep } from "./storage/rounds.js";
import { erase } from "./upkeep/erase.js";

export type { EventSearch } from "./inbox/events.js";
export { DECISION_BUCKETS, type Meter } from "./measurements.js";
export { SWEEP_EVERY_MS } from "./storage/rounds.js";

export interface RoundPage {
  rounds: RoundView[];
  next?: string;
}

/** What an agent's key can do. It reaches only its own owner's rounds, and what it sends is checked against the limits. */
export interface AgentService extends Omit<Ledger, "submit" | "claim" | "wait" | "resumable" | "subscribe"> {
  submit(submission: AgentInput["submission"]): Promise<RoundView>;
  claim(call: string, claim: AgentInput["claim"]): Promise<{ granted: boolean; token: string; round: RoundView }>;
  /** Without a `version`, waits until the round has a call to claim or has ended. */
  wait(query: { round: string; version?: number; waitMs: number }, signal: AbortSignal): Promise<RoundView>;
  resumable(gate: string, after?: string): Promise<RoundPage>;
  /** The owner that a request is for. Throws if the key does not act for the one that it names. */
  ownerFor(named: string | undefined): string;
  /** Truncates a result that is over the limit. */
  boundedResult(result: { output?: unknown; truncated?: boolean }): Pick<Ending, "output" | "truncated">;
}

/** Listings of what one caller may see, a page of bounded size at a time. */
export interface Listings {
  requests(query: RequestQuery): Promise<ApiReplies["listRequests"]>;
  queue(search?: string): Promise<Queue>;
  history(query: HistoryQuery): Promise<ApiReplies["listHistory"]>;
  call(id: string, routed?: boolean): Promise<PastCall>;
  events(search: EventSearch): Promise<EventPage>;
  backlog(): Promise<Backlog>;
}

export interface LedgerService extends Pick<LedgerContext, "store" | "limits" | "policy" | "closing"> {
  agent(caller: AgentCaller): AgentService;
  /** Acts as the caller, whatever `by` says. */
  inbox(caller: Caller): Inbox;
  listings(caller: Caller): Listings;
  /** The cursor of the newest event. Rejects if the store cannot be used. */
  latestCursor(): Promise<string>;
  /** The `require` rules that have too few approvers, now or after a change to an account. */
  shortfalls(): Promise<Shortfall[]>;
  shortfallsAfter(account: string, change: TriedChange): Promise<Shortfall[]>;
  sendTestRequest(owner: string, stop: AbortSignal): Promise<{ request: ApprovalRequest; finished?: Promise<void> }>;
  erase(owner: string, by: string): Promise<Erased>;
  /** Ends every wait, now and later, as if its time had run out. All else goes on working. */
  endWaits(): void;
  /** Applies the deadlines that have passed. */
  sweep(): Promise<unknown>;
  /** Reports the verdicts and decisions that this process commits to the meter. */
  measureWith(meter: Meter): void;
}

function agentService(unscoped: LedgerContext, agent: AgentCaller): AgentService {
  const context = extend(unscoped, { agent });
  const ledger = agentLedger(context);
  const overrides = {
    submit: (submission) => submitFor(context, agent, submission),
    claim: (call, claim) => claimFor(context, call, claim),
    wait: (query, signal) => wait(context, query, signal),
    resumable: (gate, after) => resumablePage(context, { gate, owner: agent.owner, after }),
    cancelRun: (run) => ledger.cancelRun({ ...run, reason: checkReason(run.reason, context.limits) }),
    ownerFor: (named) => ownerFor(agent, named),
    boundedResult: (result) => boundedResult(result, context.limits),
  } satisfies Partial<AgentService>;
  return extend(ledger, overrides);
}

function listings(context: LedgerContext, caller: Caller): Listings {
  const viewer = viewerOf(caller);
  return {
    requests: (query) => pageOfRequests(context, viewer, { ...query, characters: PAGE_CHARACTERS }),
    queue: (search) => queueOf(context, viewer, search),
    history: (query) => pageOfHistory(context, viewer, query),
    call: (id, routed) => getCall(context, viewer, id, routed),
    events: (search) => listEvents(context, viewer, { characters: PAGE_CHARACTERS, ...search }),
    backlog: () => backlogOf(context, viewer),
  };
}

export function ledgerService(context: LedgerContext): LedgerService {
  const { store, limits, policy, closing } = context;
  const waits = linkedController(closing);
  const forCallers = extend(context, { closing: waits.signal });
  return {
    store,
    limits,
    policy,
    closing,
    agent: (caller) => agentService(forCallers, caller),
    inbox: (caller) => callerInbox(context, caller),
    listings: (caller) => listings(forCallers, caller),
    latestCursor: () => currentCursor(context),
    shortfalls: async () => findShortfalls(store, await policy()),
    shortfallsAfter: async (account, change) => shortfallsAfter(store, await policy(), account, change),
    sendTestRequest: (owner, stop) => sendTestRequest(context, owner, stop),
    erase: (owner, by) => erase(store, owner, by),
    endWaits: () => waits.abort(),
    sweep: () => sweep(store),
    measureWith: (meter) => meterStore(store, meter),
  };
}
