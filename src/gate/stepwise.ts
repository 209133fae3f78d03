// A round taken in steps, for frameworks that show a whole turn first and then call each tool themselves.

import { Halt } from "../core/halt.js";
import { newId } from "../core/ids.js";
import type { CallView, RoundView } from "../core/ledger.js";
import { hasResult, isOpen } from "../core/states.js";
import { attemptCall, type Caller, verifyCall } from "./attempt.js";
import { Attendance } from "./attendance.js";
import { REVIEW_GRACE_MS } from "./drive.js";
import { type ExecuteOptions, execute } from "./execute.js";
import type { ToolCall } from "./inspect.js";
import type { GateParts } from "./parts.js";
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

export interface Step {
  /** The one call to run, by its place in the round. Without it, the step ends once nobody is being asked. */
  call?: number;
  /** How long to wait for a person. */
  waitMs: number;
  /** Cancels the round. */
  signal?: AbortSignal;
}

/** How long the round may stay as it is before a caller with nothing to do stops waiting. */
function patienceFor(view: RoundView, { leaseMs }: GateParts, waitMs: number): number {
  if (isAsking(view)) return view.request?.status === "reviewing" ? Math.max(waitMs, REVIEW_GRACE_MS) : waitMs;
  const running = view.calls.some(({ status }) => status === "running");
  return running ? Infinity : Math.max(leaseMs, STALL_MS);
}

async function advance(parts: GateParts, caller: Caller, first: RoundView, step: Step): Promise<RoundView> {
  const attendance = new Attendance(parts.attend);
  let view = first;
  let since = performance.now();
  try {
    while (!caller.leaving.aborted) {
      const { id, version, request, claimable } = view;
      const own = step.call === undefined ? undefined : view.calls[step.call];
      if (own ? isOver(own) : !isAsking(view)) break;
      // Each call of a round has a caller of its own, and only one of them may put the card to a person.
      const attends = step.waitMs > 0 && (!own || own.id === request?.calls.find((call) => !call.ending)?.id);
      await attendance.follow(attends ? request : undefined);

      if (own?.verifyDue) view = await verifyCall(parts, caller, view, own);
      else if (own && claimable.includes(own.id)) view = await attemptCall(parts, caller, view, own);
      if (view.version === version) {
        const waitMs = patienceFor(view, parts, step.waitMs) - (performance.now() - since);
        if (waitMs <= 0) break;
        view = await parts.ledger.wait({ round: id, version, waitMs }, caller.leaving);
      }
      if (own && view.version > version) since = performance.now();
    }
  } finally {
    await attendance.follow(undefined);
  }
  return view;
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
      let view = await advance(parts, caller, await readRound(parts, round), step);
      if (signal?.aborted && view.status === "pending") view = await ledger.cancelRound(round);
      if (view.status === "pending" || view.delivered) return view;
      return await ledger.leave({ round, waiter: caller.waiter, deliver: true });
    } finally {
      leaving.abort();
    }
  });
}
