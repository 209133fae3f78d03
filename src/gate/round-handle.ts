import { HoldpointError, hasCode } from "../core/errors.js";
import { newId } from "../core/ids.js";
import type { CallView, RoundView } from "../core/ledger.js";
import type { ApprovalRequest } from "../core/request.js";
import type { CallResult, Round } from "../core/round.js";
import { hasResult, isOpen } from "../core/states.js";
import { linkedController } from "../runtime/signals.js";
import { attemptCall, type Claimant, type GrantedClaim, useClaim, verifyCall } from "./attempt.js";
import type { GateDependencies } from "./dependencies.js";
import { keepLease } from "./leases.js";
import { endedByDeletion, type OwnEnding, resultForCaller, toRound } from "./results.js";
import { traceWaiting } from "./tracing.js";

/** `waitMs: 0` means "don't wait for a person". An automatic approver that answers within this time is still heard. */
const REVIEW_GRACE_MS = 2000;
/** How soon a refused claim is tried again. Another caller holds a round without ids, and may yet go away. */
const CLAIM_AGAIN_MS = 500;
/** How long a call waits for an earlier one that may run but that nobody starts, unless the lease is longer. */
const STALL_MS = 10_000;

/** The caller that holds the handle. `tools` and `attend` default to the gate's. */
export interface HandleOptions
  extends Partial<Pick<Claimant, "waiter" | "lineage" | "tools" | "signal" | "gone">>,
    Pick<GateDependencies, "attend"> {
  /** The waiter's own lease, where the round has one. */
  leaseMs?: number;
  /** Called with the first view, and after each wait. */
  onView?(view: RoundView): void;
  /** Called when a wait ends with a call that may start. It may update `tools`; if it throws, nothing is claimed. */
  beforeClaim?(): Promise<void>;
}

/** When one of the handle's methods is finished, and what it does until then. */
interface Goal {
  waitMs: number;
  isReached(view: RoundView): boolean;
  /** Whether this caller runs the call at this index. */
  runs(index: number): boolean;
  /** Whether this caller puts the open request to the gate's human approvers. */
  asks(view: RoundView): boolean;
  /** How much longer to wait if nothing happens. `allowedWaitMs` is `waitMs`, or more during an automatic review. */
  remainingMs(view: RoundView, times: { allowedWaitMs: number; sinceStartMs: number; sinceChangeMs: number }): number;
}

export function isAsking({ request }: Pick<RoundView, "request">): boolean {
  return request !== undefined && isOpen(request.status);
}

export function isOver({ status, verifyDue }: CallView): boolean {
  return hasResult(status) && !verifyDue;
}

/** One caller's handle on a round. Use it inside the gate's `track`, one method at a time. */
export class RoundHandle {
  readonly #dependencies: GateDependencies;
  readonly #options: HandleOptions;
  readonly #waiter: string;
  /** By call id, how each tool that this caller ran ended. */
  readonly #endings = new Map<string, OwnEnding>();
  /** Only the first view has it. */
  readonly #state: string | undefined;
  #view: RoundView;
  /** A claim that came with the submission, until its call is started. */
  #granted: GrantedClaim | undefined;

  constructor(dependencies: GateDependencies, view: RoundView, options: HandleOptions, granted?: GrantedClaim) {
    this.#dependencies = dependencies;
    this.#options = options;
    this.#waiter = options.waiter ?? newId();
    this.#state = view.state;
    this.#view = view;
    this.#granted = granted;
    options.onView?.(view);
  }

  /** The newest that this caller has seen. Its content is shared with other views: copy whatever leaves Holdpoint. */
  get view(): RoundView {
    return this.#view;
  }

  /** A copy of the request, while somebody is being asked. */
  openRequest(): ApprovalRequest | undefined {
    return isAsking(this.#view) ? structuredClone(this.#view.request) : undefined;
  }

  /** Whether it was this caller that ran the call, or was given it to release. */
  hasClaimed(call: CallView): boolean {
    return this.#endings.has(call.id);
  }

  /** One call's result, though the round may not have finished. One that is running elsewhere is unknown here. */
  resultOf(call: CallView): CallResult {
    return resultForCaller(call, this.#endings);
  }

  /** Waits until nobody is being asked, or for `waitMs`. Nothing runs. */
  awaitDecision(waitMs: number): Promise<void> {
    return this.#advance({
      waitMs,
      isReached: (view) => !isAsking(view),
      runs: () => false,
      asks: () => true,
      remainingMs: (_, { allowedWaitMs, sinceStartMs }) => allowedWaitMs - sinceStartMs,
    });
  }

  /** Runs one call once its turn comes, for a framework that invokes each tool itself. `waitMs` is for people. */
  runCall(index: number, waitMs: number): Promise<void> {
    const stallMs = Math.max(this.#dependencies.leaseMs, STALL_MS);
    return this.#advance({
      waitMs,
      isReached: ({ calls }) => isOver(calls[index] as CallView),
      runs: (each) => each === index,
      // Each call has a handle of its own, and only that of the first on the card may ask.
      asks: ({ calls, request }) => calls[index]?.id === request?.calls.find((card) => !card.ending)?.id,
      remainingMs(view, { allowedWaitMs, sinceChangeMs }) {
        if (isAsking(view) || view.paused) return allowedWaitMs - sinceChangeMs;
        return view.calls.some(({ status }) => status === "running") ? Infinity : stallMs - sinceChangeMs;
      },
    });
  }

  /** Runs every call that may run, and gives the round: pending, if `waitMs` passes first. */
  async runAll(waitMs: number): Promise<Round> {
    try {
      await this.#advance({
        waitMs,
        isReached: ({ status }) => status !== "pending",
        runs: () => true,
        asks: () => true,
        remainingMs: ({ claimable }, { allowedWaitMs, sinceStartMs }) =>
          Math.min(allowedWaitMs - sinceStartMs, claimable.length > 0 ? CLAIM_AGAIN_MS : Infinity),
      });
    } catch (error) {
      throw this.#withStartedCalls(error);
    }
    return toRound(this.#view, this.#endings, this.#state);
  }

  /** Cancels the calls that have not started. */
  async withdraw(): Promise<void> {
    try {
      await this.#cancel();
      await this.#leave();
    } catch (error) {
      this.#endIfDeleted(error);
    }
  }

  async #advance(goal: Goal): Promise<void> {
    const { signal, gone } = this.#options;
    const { closing } = this.#dependencies;
    const leaving = signal || gone ? linkedController(closing, signal, gone) : undefined;
    try {
      for (let again = true; again; ) {
        await this.#whileLeased(async () => {
          await this.#workAndWait(goal, leaving?.signal ?? closing);
          if (signal?.aborted) await this.#cancel();
        });
        const finished = this.#view.status !== "pending";
        await this.#leave();
        // An operator had an unknown call run again just before its result was taken, so the caller is still owed one.
        again = finished && this.#view.status === "pending";
      }
    } catch (error) {
      this.#endIfDeleted(error);
    } finally {
      leaving?.abort();
    }
  }

  async #workAndWait(goal: Goal, leaving: AbortSignal): Promise<void> {
    const { ledger, tools, attend } = this.#dependencies;
    const { onView, beforeClaim, lineage, signal, gone, tools: own = tools } = this.#options;
    const claimant = { waiter: this.#waiter, tools: own, endings: this.#endings, lineage, signal, gone, leaving };
    const prompt = new ApproverPrompt(this.#options.attend ?? attend);
    const started = performance.now();
    let changed = started;
    try {
      while (this.#granted || !(leaving.aborted || goal.isReached(this.#view))) {
        const { id, version, request } = this.#view;
        await prompt.show(goal.waitMs > 0 && goal.asks(this.#view) ? request : undefined);
        await this.#work(goal, claimant);
        if (this.#view.version <= version && !goal.isReached(this.#view)) {
          const now = performance.now();
          const allowedWaitMs = request?.status === "reviewing" ? Math.max(goal.waitMs, REVIEW_GRACE_MS) : goal.waitMs;
          const times = { allowedWaitMs, sinceStartMs: now - started, sinceChangeMs: now - changed };
          const waitMs = goal.remainingMs(this.#view, times);
          if (waitMs <= 0) return;
          this.#view = await traceWaiting(() => ledger.wait({ round: id, version, waitMs }, leaving));
          onView?.(this.#view);
          if (beforeClaim && this.#view.claimable.length > 0 && !leaving.aborted) await beforeClaim();
        }
        if (this.#view.version > version) changed = performance.now();
      }
    } finally {
      await prompt.show(undefined);
    }
  }

  /** Starts each claim or verification that this caller may make now, and waits for them all. */
  async #work(goal: Goal, claimant: Claimant): Promise<void> {
    const [dependencies, view, granted] = [this.#dependencies, this.#view, this.#granted];
    this.#granted = undefined;
    const steps = view.calls.flatMap((call, index) => {
      if (call.id === granted?.call) return useClaim(dependencies, claimant, view, granted);
      if (!goal.runs(index)) return [];
      if (call.verifyDue) return verifyCall(dependencies, claimant, view, call);
      return view.claimable.includes(call.id) ? attemptCall(dependencies, claimant, view, call) : [];
    });
    // Every step ends before one's error is passed on, so that no tool is left running unwatched.
    const ended = await Promise.allSettled(steps);
    for (const step of ended) {
      if (step.status === "fulfilled" && step.value.version >= this.#view.version) this.#view = step.value;
    }
    for (const step of ended) if (step.status === "rejected") throw step.reason;
  }

  /** A caller who has gone stops being the waiter at once, even while its tool runs on, so that its retry can join. */
  async #whileLeased(work: () => Promise<void>): Promise<void> {
    if (!this.#view.leased) return work();
    const { ledger, leaseMs } = this.#dependencies;
    const [round, waiter, { gone }] = [this.#view.id, this.#waiter, this.#options];
    const done = linkedController(gone);
    const lease = { round, holder: waiter, leaseMs: this.#options.leaseMs ?? leaseMs };
    const leasing = keepLease(ledger, lease, done.signal).then(async () => {
      // If this fails, the lease runs out by itself.
      if (gone?.aborted) await ledger.leave({ round, waiter, deliver: false }).catch(() => {});
    });
    await work().finally(() => done.abort());
    await leasing;
  }

  async #cancel(): Promise<void> {
    if (this.#view.status === "pending") this.#view = await this.#dependencies.ledger.cancelRound(this.#view.id);
  }

  /** Takes a finished round's results, or ends the waiter's lease on a pending one. */
  async #leave(): Promise<void> {
    const { id: round, status, delivered, leased } = this.#view;
    const finished = status !== "pending";
    if (finished ? delivered : !leased) return;
    const deliver = finished && !this.#options.gone?.aborted;
    const after = await this.#dependencies.ledger.leave({ round, waiter: this.#waiter, deliver });
    // What is returned must be what was marked as delivered.
    if (finished) this.#view = after;
  }

  #endIfDeleted(error: unknown): void {
    if (!hasCode(error, "not_found")) throw error;
    this.#view = endedByDeletion(this.#view, this.#endings);
  }

  /** An error reads as "nothing happened", so it names the round and says which tools have been started. */
  #withStartedCalls(error: unknown): unknown {
    if (!(error instanceof HoldpointError)) return error;
    const { id, calls } = this.#view;
    const started = calls.filter((call) => call.attempts > 0 || this.hasClaimed(call));
    const tools = started.map((call) => call.tool.name).join(", ");
    const warning = tools && ` Round ${id} has already started ${tools}: resume it, and do not submit it anew.`;
    const details = { ...error.details, round: id, started: started.map((call) => call.id) };
    return new HoldpointError(error.code, error.message + warning, { details, cause: error.cause });
  }
}

/** Keeps the human approvers asking about the card that is open now: once for each card, and about no other. */
class ApproverPrompt {
  readonly #attend: GateDependencies["attend"];
  #current: { card: string; stop: AbortController; asking: Promise<void> } | undefined;

  constructor(attend: GateDependencies["attend"]) {
    this.#attend = attend;
  }

  async show(request: ApprovalRequest | undefined): Promise<void> {
    const card = request?.status === "waiting" ? `${request.id} ${request.fingerprint}` : undefined;
    if (card === this.#current?.card) return;
    this.#current?.stop.abort();
    await this.#current?.asking;
    this.#current = undefined;
    if (!request || !card || !this.#attend) return;
    const stop = new AbortController();
    // An approver that fails has deferred, and the request can still be answered elsewhere.
    this.#current = { card, stop, asking: this.#attend(request.id, stop.signal).catch(() => {}) };
  }
}
