import type { ApprovalRequest } from "../../core/request.js";
import type { Actor } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { requestViewWithMessages } from "../round/card.js";
import { beginChange } from "../round/change-round.js";
import { requestOf } from "../round/progress.js";
import { closeRequest, stopRound } from "../round/requests.js";
import { callsToDecide, requireOpen, requireRoundOfRequest } from "./open-request.js";

export function abort(context: LedgerContext, id: string, actor: Actor, reason?: string): Promise<ApprovalRequest> {
  return context.store.write(async (tx) => {
    const change = await beginChange(tx, await requireRoundOfRequest(tx, id));
    const { round } = change;
    const request = requestOf(round, id);
    const by = actor.label;
    const isRepeat = request.status === "aborted" && request.outcome?.by === by && request.outcome.reason === reason;
    if (!isRepeat) {
      requireOpen(round, request);
      callsToDecide(round, actor);
      closeRequest(change, request, "aborted", { by, reason });
      change.record({ type: "request.aborted", round: round.id, request: id, by, reason });
      stopRound(change, { cause: "aborted", by, automatic: actor.automatic || undefined, reason });
    }
    await change.save();
    return requestViewWithMessages(tx, round, request);
  });
}
