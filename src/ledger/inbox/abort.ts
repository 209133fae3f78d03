import type { ApprovalRequest } from "../../core/request.js";
import type { Viewer } from "../../store/audiences.js";
import type { LedgerContext } from "../context.js";
import { beginChange } from "../round/change-round.js";
import { requestOf } from "../round/progress.js";
import { closeRequest, stopRound } from "../round/requests.js";
import { rosterReader } from "../round/roster.js";
import { requireActor, type Visitor } from "./actor.js";
import { callsToDecide, requireOpen, requireRoundOfRequest } from "./open-request.js";
import { requestSeenBy, requireSeen } from "./sight.js";

export function abort(
  context: LedgerContext,
  viewer: Viewer,
  id: string,
  actor: Visitor,
  reason?: string,
): Promise<ApprovalRequest> {
  return context.store.write(async (tx) => {
    const change = await beginChange(tx, await requireRoundOfRequest(tx, id));
    const { round } = change;
    const request = requestOf(round, id);
    requireSeen(viewer, round, request);
    const by = actor.label;
    const isRepeat = request.status === "aborted" && request.outcome?.by === by && request.outcome.reason === reason;
    if (!isRepeat) {
      requireOpen(round, request);
      callsToDecide(round, requireActor(actor, await rosterReader(tx)(round.calls)));
      closeRequest(change, request, "aborted", { by, reason });
      change.record({ type: "request.aborted", round: round.id, request: id, by, reason });
      stopRound(change, { cause: "aborted", by, automatic: actor.automatic || undefined, reason });
    }
    await change.save();
    return requestSeenBy(tx, viewer, round, request);
  });
}
