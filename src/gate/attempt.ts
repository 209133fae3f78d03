import { extend } from "../core/extend.js";
import { Halt, type Signal } from "../core/halt.js";
import { newId } from "../core/ids.js";
import type { CallView, Claim, RoundView, RunLink } from "../core/ledger.js";
import { following, pause } from "../core/pause.js";
import { missingTool } from "../core/tool.js";
import { runUnderClaim } from "./claimed-run.js";
import type { ToolContext, VerifyResult } from "./define-tool.js";
import { inspectStored, runInfo, type Setting } from "./inspect.js";
import { type Finish, invoke } from "./invoke.js";
import { claimStands, keepLease, moment, watchForStop } from "./leases.js";
import { outputAsJson } from "./outcome.js";
import type { GateParts } from "./parts.js";
import type { OwnEnding } from "./results.js";
import { settle, settleWhenPossible, type Undelivered } from "./settle.js";
import type { ReadyTool } from "./toolbox.js";

const DEFAULT_BACKOFF_MS = 200;

/** The attempts whose tool is at work in this process, even if we have stopped waiting for it. */
const atWork = new Set<string>();
const attemptOf = (call: CallView): string => `${call.id} ${call.attempts}`;

/** One caller of `execute` or `resume`. */
export interface Caller {
  waiter: string;
  /** Absent on `resume`, which has no run of its own. */
  lineage?: RunLink[];
  /** Cancels the round. */
  signal?: AbortSignal;
  /** Aborted once the caller stops waiting, for whatever reason. */
  leaving: Signal;
  /** Aborted if nobody will see the results. */
  gone?: AbortSignal;
  /** By call id, how each tool that this caller ran ended. The value is the tool's own, not its JSON form. */
  finishes: Map<string, OwnEnding>;
}

function toolFor({ tools }: GateParts, round: RoundView, call: CallView): ReadyTool {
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

async function runClaimed(
  parts: GateParts,
  caller: Caller,
  { round, call, token }: { round: RoundView; call: CallView; token: string },
  setting: Setting & Pick<Claim, "footprint">,
): Promise<RoundView> {
  const { ledger, leaseMs, abandoning } = parts;
  const { limits } = setting;
  const { tool } = toolFor(parts, round, call);
  const settlementOf = (finish: Finish): Undelivered => ({
    round: round.id,
    call: call.id,
    token,
    ending:
      finish.cause === "returned" ? { cause: "returned", ...outputAsJson(finish.value, limits.resultBytes) } : finish,
  });

  const stop = new AbortController();
  const stopBecause = (why: string) => (): void => stop.abort(new DOMException(why, "AbortError"));
  const done = new Halt();
  const cancel = (): void => stop.abort(caller.signal?.reason);
  caller.signal?.addEventListener("abort", cancel);
  if (caller.signal?.aborted) cancel();
  void keepLease(ledger, { round: round.id, holder: token, leaseMs }, done, stopBecause("The claim was lost."));
  void watchForStop(ledger, round, done, stopBecause("The round was stopped."));

  const run = (): unknown => runUnderClaim(tool, call.args, contextFor(round, call, stop), setting);
  atWork.add(attemptOf(call));
  const { finish, late } = await invoke(run, stop, { timeoutMs: tool.timeoutMs, abandoning });
  void Promise.resolve(late).then(() => atWork.delete(attemptOf(call)));
  done.abort();
  caller.signal?.removeEventListener("abort", cancel);
  caller.finishes.set(call.id, finish);
  // First, so that an interrupted call is not retried. A failure here must not cost the result, and is met again later.
  if (caller.signal?.aborted) await ledger.cancelRound(round.id).catch(() => {});
  try {
    return await settle(parts, settlementOf(finish), caller.gone);
  } finally {
    void late?.then((lateFinish) => settleWhenPossible(parts, settlementOf(lateFinish)));
  }
}

/** Claims a ready call and, only if the claim is committed, runs it and records how it ended. */
export async function attemptCall(
  parts: GateParts,
  caller: Caller,
  round: RoundView,
  call: CallView,
): Promise<RoundView> {
  const { ledger, leaseMs } = parts;
  const ready = toolFor(parts, round, call);
  if (call.attempts > 0) {
    const { backoffMs = DEFAULT_BACKOFF_MS } = ready.tool.retry || {};
    await pause(backoffMs * 2 ** Math.min(call.attempts - 1, 10), caller.leaving);
  }
  const setting = extend(await ledger.terms(round.run.lineage), { run: round.run });
  const findings = await inspectStored(ready, call, setting);
  if (caller.leaving.aborted) return round;

  const token = newId();
  const { waiter, lineage } = caller;
  const claim = { round: round.id, call: call.id, fingerprint: call.fingerprint, token, leaseMs, waiter, lineage };
  const askedAt = moment();
  const { granted, round: claimed } = await ledger.claim({ release: ready.hosted, ...claim, ...findings });
  if (granted && ready.hosted) {
    caller.finishes.set(call.id, { cause: "released" });
    return claimed;
  }
  // The arguments that run are those that the claim came back with.
  const stored = claimed.calls.find(({ id }) => id === call.id);
  if (!granted || !stored || !(await claimStands(ledger, { round: round.id, holder: token, leaseMs }, askedAt))) {
    return claimed;
  }
  return runClaimed(
    parts,
    caller,
    { round: claimed, call: stored, token },
    { footprint: findings.footprint, ...setting },
  );
}

/** Asks the tool whether an interrupted attempt took effect. Anything but a clear answer is "unsure". */
export async function verifyCall(
  parts: GateParts,
  caller: Caller,
  round: RoundView,
  call: CallView,
): Promise<RoundView> {
  const { ledger, abandoning } = parts;
  const { tool } = toolFor(parts, round, call);
  // While the attempt goes on, "absent" only means "not yet".
  const mayYetHappen = atWork.has(attemptOf(call));
  const stop = following(caller.signal, caller.gone);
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
    finding: outcome === "happened" || (outcome === "absent" && !mayYetHappen) ? outcome : "unsure",
    ...outputAsJson(output, limits.resultBytes),
  });
}
