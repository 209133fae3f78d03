// One attempt at a call: claim it, run its tool under the claim's lease, and record how it ended.
import { setImmediate, setTimeout } from "node:timers/promises";
import { describeError, hasCode } from "../core/errors.js";
import { newId } from "../core/ids.js";
import type { CallView, RoundView, RunLink, Settlement } from "../core/ledger.js";
import { missingTool } from "../core/tool.js";
import { extend } from "../runtime/extend.js";
import { linkedController, onAbort, sleep, within } from "../runtime/signals.js";
import { type ClaimedCall, runUnderClaim } from "./claimed-run.js";
import type { ToolContext, VerifyResult } from "./define-tool.js";
import type { GateDependencies } from "./dependencies.js";
import { inspectStored, runInfo } from "./inspect.js";
import { isClaimStillHeld, type Moment, moment, watchClaim } from "./leases.js";
import { type Finish, type OwnEnding, outputAsJson } from "./results.js";
import type { ReadyTool, Toolbox } from "./toolbox.js";
import { traceRunning } from "./tracing.js";
import { leavesOutcomeOpen } from "./unknown-outcome.js";

const DEFAULT_BACKOFF_MS = 200;
const SETTLE_AGAIN_MS = 250;
const SETTLE_LATER_MS = 1000;

/** The caller for whom calls are claimed. */
export interface Claimant {
  waiter: string;
  /** Absent on `resume`, which has no run of its own. */
  lineage?: RunLink[];
  tools: Toolbox;
  /** Cancels the round. */
  signal?: AbortSignal;
  /** Aborted if nobody will see the results. The round waits on, and keeps them for a retry. */
  gone?: AbortSignal;
  /** Aborted once the caller stops waiting, for whatever reason. */
  leaving: AbortSignal;
  /** By call id, how each tool that it ran ended. The value is the tool's own, not its JSON form. */
  endings: Map<string, OwnEnding>;
}

export interface GrantedClaim {
  call: string;
  token: string;
  askedAt: Moment;
  /** The terms and the footprint by which it was judged. */
  environment: Omit<ClaimedCall, "args">;
}

type PendingSettlement = Omit<Settlement, "deliver">;

/** The attempts whose tool is still running in this process, even if their claim has been lost. */
const attemptsInProcess = new Set<string>();
const attemptOf = (call: CallView): string => `${call.id} ${call.attempts}`;

function toolFor({ tools }: Claimant, round: RoundView, call: CallView): ReadyTool {
  const ready = tools.get(call.tool.name);
  if (!ready) throw missingTool(round.id, call.tool.name);
  return ready;
}

function contextFor(round: RoundView, call: CallView, stop: AbortController): ToolContext {
  return {
    idempotencyKey: call.id,
    callId: call.callId,
    attempt: call.attempts,
    ...runInfo(round.run),
    // Node makes the signal when it is first asked for, which is costly, and most tools never ask.
    get signal() {
      return stop.signal;
    },
  };
}

/**
 * Calls a tool's function, and gives up on it after `timeoutMs` or when `abandoning` aborts. `late` is then how it
 * ends after all, if it ever does.
 */
async function invoke(
  call: () => unknown,
  stop: AbortController,
  { timeoutMs, abandoning }: { timeoutMs: number | undefined; abandoning: AbortSignal },
): Promise<{ finish: Finish; late?: Promise<Finish> }> {
  const running = (async () => call())().then(
    (value): Finish => ({ cause: "returned", value }),
    (error: unknown): Finish => ({
      // Whatever a tool throws once it was told to stop, it was stopped part way.
      cause: stop.signal.aborted || leavesOutcomeOpen(error) ? "interrupted" : "threw",
      reason: describeError(error),
    }),
  );
  const finish = await within(running, timeoutMs ?? Infinity, abandoning);
  if (finish) return { finish };

  const reason = abandoning.aborted ? "The gate was closed while it ran." : `It did not finish within ${timeoutMs} ms.`;
  stop.abort(new DOMException(reason, abandoning.aborted ? "AbortError" : "TimeoutError"));
  return { finish: { cause: "interrupted", reason }, late: running };
}

function endingOf(finish: Finish, { failureIn }: ReadyTool, resultBytes: number): Settlement["ending"] {
  if (finish.cause !== "returned") return finish;
  const output = outputAsJson(finish.value, resultBytes);
  const reason = failureIn?.(finish.value);
  return reason === undefined ? { cause: "returned", ...output } : { cause: "threw", reason, ...output };
}

function isTransient(error: unknown): boolean {
  return hasCode(error, "store_unavailable", "too_many_requests");
}

/** For a result that no caller waits for. If the gate closes first, the call stays unknown, which is still true. */
async function settleInBackground({ ledger, closing }: GateDependencies, settlement: PendingSettlement): Promise<void> {
  do {
    try {
      await ledger.settle({ ...settlement, deliver: false });
      return;
    } catch (error) {
      if (!isTransient(error)) return;
      await setTimeout(SETTLE_LATER_MS, undefined, { ref: false });
    }
  } while (!closing.aborted);
}

/** The effect has happened by now, so an unavailable store is tried again for as long as the lease could last. */
async function settle(
  dependencies: GateDependencies,
  settlement: PendingSettlement,
  gone?: AbortSignal,
): Promise<RoundView> {
  const { ledger, leaseMs, abandoning } = dependencies;
  const deadline = performance.now() + leaseMs;
  for (;;) {
    try {
      return await ledger.settle({ deliver: !gone?.aborted, ...settlement });
    } catch (error) {
      if (!isTransient(error) || abandoning.aborted) throw error;
      if (performance.now() > deadline) {
        void settleInBackground(dependencies, settlement);
        throw error;
      }
      await sleep(SETTLE_AGAIN_MS, abandoning);
    }
  }
}

/** Runs a call whose claim has been committed. `round` is the reply that granted it, and has the arguments that run. */
export async function useClaim(
  dependencies: GateDependencies,
  claimant: Claimant,
  round: RoundView,
  { call: id, token, askedAt, environment }: GrantedClaim,
): Promise<RoundView> {
  const { ledger, leaseMs, abandoning } = dependencies;
  const { signal, endings } = claimant;
  const call = round.calls.find((each) => each.id === id) as CallView;
  const ready = toolFor(claimant, round, call);
  if (ready.hosted) {
    endings.set(id, { cause: "released" });
    return round;
  }
  const lease = { round: round.id, holder: token, leaseMs };
  if (!(await isClaimStillHeld(ledger, lease, askedAt))) return round;

  const stop = new AbortController();
  const stopListening = onAbort(signal, () => stop.abort(signal?.reason));
  const stopWatching = watchClaim(ledger, round, lease, (why) => stop.abort(new DOMException(why, "AbortError")));

  const run = (): unknown => {
    if (signal?.aborted) throw new Error("It was cancelled while it was being claimed, so it was never started.");
    return runUnderClaim(ready.tool, call.args, contextFor(round, call, stop), environment);
  };
  attemptsInProcess.add(attemptOf(call));
  const { finish, late } = await traceRunning({ round, call, withArguments: dependencies.traceArguments }, () =>
    invoke(run, stop, { timeoutMs: ready.tool.timeoutMs, abandoning }),
  );
  void Promise.resolve(late).then(() => attemptsInProcess.delete(attemptOf(call)));
  stopWatching();
  stopListening();
  endings.set(id, finish);
  // A tool that heeds its signal has stopped by the next turn of the event loop.
  const stillRunning = late && (await Promise.race([late.then(() => undefined), setImmediate(true)]));
  // Before settling, so that an interrupted call is not retried. If it fails, the handle cancels again afterwards.
  if (signal?.aborted) await ledger.cancelRound(round.id).catch(() => {});

  const attempt = { round: round.id, call: id, token };
  const { resultBytes } = environment.limits;
  try {
    const settlement = { ending: endingOf(finish, ready, resultBytes), stillRunning, ...attempt };
    return await settle(dependencies, settlement, claimant.gone);
  } finally {
    void late?.then((last) =>
      settleInBackground(dependencies, { ending: endingOf(last, ready, resultBytes), ...attempt }),
    );
  }
}

/** Claims a ready call and, only if the claim is committed, runs it. */
export async function attemptCall(
  dependencies: GateDependencies,
  claimant: Claimant,
  round: RoundView,
  call: CallView,
): Promise<RoundView> {
  const { ledger, leaseMs } = dependencies;
  const { waiter, lineage, leaving } = claimant;
  const ready = toolFor(claimant, round, call);
  if (call.attempts > 0) {
    const { backoffMs = DEFAULT_BACKOFF_MS } = ready.tool.retry || {};
    await sleep(backoffMs * 2 ** Math.min(call.attempts - 1, 10), leaving);
  }
  const terms = extend(await ledger.terms(round.run.lineage), { run: round.run });
  const findings = await inspectStored(ready, call, terms);
  if (leaving.aborted) return round;

  const [token, askedAt] = [newId(), moment()];
  const claim = { round: round.id, call: call.id, fingerprint: call.fingerprint, token, leaseMs, waiter, lineage };
  const reply = await ledger.claim({ release: ready.hosted, ...claim, ...findings });
  if (!reply.granted) return reply.round;
  const environment = { footprint: findings.footprint, ...terms };
  return useClaim(dependencies, claimant, reply.round, { call: call.id, token, askedAt, environment });
}

/** Asks the tool whether an interrupted attempt took effect. Anything but a clear answer is "unsure". */
export async function verifyCall(
  { ledger, abandoning }: GateDependencies,
  claimant: Claimant,
  round: RoundView,
  call: CallView,
): Promise<RoundView> {
  const { tool } = toolFor(claimant, round, call);
  // While the attempt goes on, "absent" only means "not yet".
  const isStillRunning = attemptsInProcess.has(attemptOf(call));
  const stop = linkedController(claimant.signal, claimant.gone);
  const verify = (): unknown => tool.verify?.(structuredClone(call.args), contextFor(round, call, stop));
  const { finish } = await invoke(verify, stop, { timeoutMs: tool.timeoutMs, abandoning });
  stop.abort();
  const answer = finish.value as VerifyResult | null | undefined;
  const { outcome, output } = typeof answer === "object" && answer ? answer : { outcome: answer, output: undefined };
  const { limits } = await ledger.terms(round.run.lineage);
  return ledger.verify({
    round: round.id,
    call: call.id,
    attempt: call.attempts,
    finding: outcome === "happened" || (outcome === "absent" && !isStillRunning) ? outcome : "unsure",
    ...outputAsJson(output, limits.resultBytes),
  });
}
