// A round taken in steps, for frameworks that show a whole turn first and then call each tool themselves.

import { Halt } from "../core/halt.js";
import { newId } from "../core/ids.js";
import type { CallView, RoundView } from "../core/ledger.js";
import { hasResult, isOpen } from "../core/states.js";
import { attemptCall, type Caller, verifyCall } from "./attempt.js";
import { type ExecuteOptions, execute } from "./execute.js";
import type { ToolCall } from "./inspect.js";
import type { GateParts } from "./parts.js";
import { type Pursuit, patienceFor, pursue } from "./pursue.js";
import type { RunInternals } from "./run.js";

/** How long a call waits for an earlier one that may run but that nobody starts, unless the lease is longer. */
const STALL_MS = 10_000;

export function readRound({ ledger }: GateParts, round: string): Promise<RoundView> {
  return ledger.wait({ round, version: 0, waitMs: 0 });
}

/** Submits a round, or re-attaches to it, without claiming a call or taking a result. */
export async function submitOnly(
  { parts, context }: RunInternals,
  calls: readonly ToolCall[],
  options: Pick<ExecuteOptions, "key" | "messages">,
): Promise<RoundView> {
  const { id } = await execute(parts, context, calls, options, { gone: AbortSignal.abort() });
  return parts.track(() => readRound(parts, id));
}

export function isAsking({ request }: Pick<RoundView, "request">): boolean {
  return request !== undefined && isOpen(request.status);
}

export function isOver({ status, verifyDue }: CallView): boolean {
  return hasResult(status) && !verifyDue;
}

interface Step {
  /** The one call to run, by its place in the round. Without it, the step ends once nobody is being asked. */
  call?: number;
  /** How long to wait for a person. */
  waitMs: number;
  /** Cancels the round. */
  signal?: AbortSignal;
}

function oneStep(parts: GateParts, caller: Caller, { call, waitMs }: Step): Pursuit {
  const ownIn = (view: RoundView): CallView | undefined => (call === undefined ? undefined : view.calls[call]);
  return {
    isReached(view) {
      const own = ownIn(view);
      return own ? isOver(own) : !isAsking(view);
    },
    attends(view) {
      // Each call of a round has a caller of its own, and only one of them may put the card to a person.
      const own = ownIn(view);
      return waitMs > 0 && (!own || own.id === view.request?.calls.find((each) => !each.ending)?.id);
    },
    async work(view) {
      const own = ownIn(view);
      if (own?.verifyDue) return verifyCall(parts, caller, view, own);
      return own && view.claimable.includes(own.id) ? attemptCall(parts, caller, view, own) : view;
    },
    sleepMs(view, { sinceStartMs, sinceChangeMs }) {
      const running = view.calls.some(({ status }) => status === "running");
      const forOthers = running ? Infinity : Math.max(parts.leaseMs, STALL_MS);
      return (isAsking(view) ? patienceFor(view, waitMs) : forOthers) - (ownIn(view) ? sinceChangeMs : sinceStartMs);
    },
  };
}

/** Takes a round one step on. `finishes` learns how the call ended, if it was run here. */
export function follow(
  { parts, context }: RunInternals,
  round: string,
  step: Step,
  finishes: Caller["finishes"] = new Map(),
): Promise<RoundView> {
  return parts.track(async () => {
    const { ledger } = parts;
    const { signal } = step;
    const leaving = new Halt(parts.closing, signal);
    const caller = { waiter: newId(), lineage: context.lineage, signal, leaving, finishes };
    try {
      const at = { view: await readRound(parts, round) };
      await pursue(parts, caller, at, oneStep(parts, caller, step));
      if (at.view.status === "pending" || at.view.delivered) return at.view;
      return await ledger.leave({ round, waiter: caller.waiter, deliver: true });
    } finally {
      leaving.abort();
    }
  });
}
