import { HoldpointError, notFound } from "../../core/errors.js";
import { digest } from "../../core/fingerprint.js";
import { isName } from "../../core/names.js";
import type { CallCard } from "../../core/request.js";
import type { InboxInput } from "../../schema/inbox-input.js";
import type { Viewer } from "../../store/audiences.js";
import { roundOfCall } from "../../store/find-rounds.js";
import type { Actor, CallRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { cardOf } from "../round/card.js";
import { beginChange } from "../round/change-round.js";
import { callOf } from "../round/progress.js";
import { rosterReader } from "../round/roster.js";
import type { RoundChange } from "../round/round-change.js";
import { mayApprove, mayDecide } from "../round/votes.js";
import { requireActor, type Visitor } from "./actor.js";
import { sees } from "./sight.js";

type Resolution = Omit<InboxInput["resolution"], "by">;

function runAgain(
  { limits }: LedgerContext,
  change: RoundChange,
  call: CallRecord,
  actor: Actor,
  reason?: string,
): void {
  const { round } = change;
  if (round.stopped) throw new HoldpointError("run_cancelled", "Its round was stopped, so it cannot be run again.");
  if (!mayApprove(actor, call, round.run.owner)) {
    throw new HoldpointError("forbidden", "Only somebody who may approve this call can have it run again.");
  }
  change.move(call, "ready", { by: actor.label, reason });
  round.delivered = false;
  if (round.attached) Object.assign(round, { attached: false, waiter: round.identity ? round.waiter : undefined });
  if (!round.identity) return;
  // Without ids it runs for whoever makes the call next, and that caller has had no earlier result.
  call.deliveredEnding = undefined;
  call.claimBy = change.now + limits.uncollectedMs;
}

/** An operator's word on a call whose outcome is unknown. */
export function resolve(
  context: LedgerContext,
  viewer: Viewer,
  id: string,
  visitor: Visitor,
  resolution: Resolution,
): Promise<CallCard> {
  const { outcome, reason, attempt } = resolution;
  // A write may be run again after a lost reply, by when a later attempt may be the unknown one.
  let meant = attempt;
  return context.store.write(async (tx) => {
    const roundId = isName(id) ? await roundOfCall(tx, id) : undefined;
    if (!roundId) throw notFound("call", id);
    const change = await beginChange(tx, roundId);
    const call = callOf(change.round, id);
    if (!sees(viewer, change.round, call)) throw notFound("call", id);
    const actor = requireActor(visitor, await rosterReader(tx)([call]));
    if (!mayDecide(actor, call, change.round.run.owner)) {
      throw new HoldpointError("forbidden", `This call is not for ${actor.label} to resolve.`);
    }
    const essence = digest([actor.name, outcome, reason ?? null, attempt ?? null]);
    meant ??= call.tokens.length;
    const applies = call.status === "unknown" && meant === call.tokens.length;
    if (!applies && call.resolution !== essence) {
      const state = call.status === "unknown" ? `on attempt ${call.tokens.length} by now` : call.status;
      throw new HoldpointError("not_unknown", `Call ${id} is ${state}, so there is nothing of that to resolve.`, {
        details: { status: call.status },
      });
    }
    if (applies && outcome === "retry") runAgain(context, change, call, actor, reason);
    else if (applies)
      change.end(call, { cause: outcome === "happened" ? "confirmed" : "absent", by: actor.label, reason });
    call.resolution = essence;
    await change.save();
    return cardOf(call);
  });
}
