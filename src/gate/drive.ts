import { HoldpointError, hasCode } from "../core/errors.js";
import { extend } from "../core/extend.js";
import { Halt } from "../core/halt.js";
import type { RoundView } from "../core/ledger.js";
import type { Round } from "../core/round.js";
import { attemptCall, type Caller, verifyCall } from "./attempt.js";
import { keepLease } from "./leases.js";
import type { GateParts } from "./parts.js";
import { type Pursuit, patienceFor, pursue } from "./pursue.js";
import { endedByDeletion, toRound } from "./results.js";

/** After a claim that changed nothing: another caller holds a round without ids, and may yet go away. */
const CLAIM_AGAIN_MS = 500;

interface Visit extends Pick<Caller, "waiter" | "lineage" | "signal" | "gone"> {
  waitMs: number;
  /** The waiter's own lease, where the round has one. */
  leaseMs: number;
}

/** Does whatever this process can do for the round now, and gives the newest view of it. */
async function work(parts: GateParts, caller: Caller, view: RoundView): Promise<RoundView> {
  const steps = view.calls.flatMap((call) => {
    if (call.verifyDue) return [verifyCall(parts, caller, view, call)];
    return view.claimable.includes(call.id) ? [attemptCall(parts, caller, view, call)] : [];
  });
  // Every step is seen to its end before one's error is passed on, so that no tool is left running unwatched.
  await Promise.allSettled(steps);
  return (await Promise.all(steps)).reduce((newest, next) => (next.version >= newest.version ? next : newest), view);
}

function toItsEnd(parts: GateParts, caller: Caller, waitMs: number): Pursuit {
  return {
    isReached: (view) => view.status !== "pending",
    attends: () => waitMs > 0,
    work: (view) => work(parts, caller, view),
    sleepMs: (view, { sinceStartMs }) =>
      Math.min(patienceFor(view, waitMs) - sinceStartMs, view.claimable.length > 0 ? CLAIM_AGAIN_MS : Infinity),
  };
}

/** An error reads as "nothing happened", so it names the round and says which tools have been started. */
function inRound(error: unknown, round: RoundView, { finishes }: Caller): unknown {
  if (!(error instanceof HoldpointError)) return error;
  const started = round.calls.filter((call) => call.attempts > 0 || finishes.has(call.id));
  const tools = started.map((call) => call.tool.name).join(", ");
  const warning = tools && ` Round ${round.id} has already started ${tools}: resume it, and do not submit it anew.`;
  const details = { ...error.details, round: round.id, started: started.map((call) => call.id) };
  return new HoldpointError(error.code, error.message + warning, { details, cause: error.cause });
}

/** Sees a submitted round as far as one call of `execute` or `resume` can. */
export async function drive(parts: GateParts, first: RoundView, { waitMs, leaseMs, ...visit }: Visit): Promise<Round> {
  const { ledger } = parts;
  const { waiter, signal, gone } = visit;
  const leaving = new Halt(parts.closing, signal, gone);
  const caller: Caller = { leaving, finishes: new Map(), ...visit };
  // A caller who has gone is no waiter, even while its tool runs on: its retry must find the round free to join.
  const left = new Halt(gone);
  const leasing =
    first.leased &&
    keepLease(ledger, { round: first.id, holder: waiter, leaseMs }, left).then(async () => {
      // If this fails, the lease runs out by itself.
      if (gone?.aborted) await ledger.leave({ round: first.id, waiter, deliver: false }).catch(() => {});
    });
  const at = { view: first };
  try {
    await pursue(parts, caller, at, toItsEnd(parts, caller, waitMs)).finally(left.abort);
    await leasing;
    const finished = at.view.status !== "pending";
    if (finished ? !at.view.delivered : at.view.leased) {
      const after = await ledger.leave({ round: first.id, waiter, deliver: finished && !gone?.aborted });
      // What is returned must be what was marked as delivered.
      if (finished) at.view = after;
      // An operator has had an unknown call run again in the meantime, so the caller is still owed its results.
      if (finished && after.status === "pending") {
        return await drive(parts, { ...after, state: first.state }, { ...visit, waitMs, leaseMs });
      }
    }
  } catch (error) {
    if (!hasCode(error, "not_found")) throw inRound(error, at.view, caller);
    at.view = endedByDeletion(at.view, caller.finishes);
  } finally {
    leaving.abort();
  }
  return toRound(extend(at.view, { state: first.state }), caller.finishes);
}
