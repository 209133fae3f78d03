import { notFound } from "../../core/errors.js";
import type { CallCard } from "../../core/request.js";
import type { InboxInput } from "../../schema/inbox-input.js";
import type { Viewer } from "../../store/audiences.js";
import type { LedgerContext } from "../context.js";
import { openCardOf } from "../round/card.js";
import { requireRound, sweep } from "../round/change-round.js";
import { requestOf, undecidedCalls } from "../round/progress.js";
import { rosterReader } from "../round/roster.js";
import { checkEdit, edited, plainEdit } from "./edit.js";
import { requireOpen, requireRoundOfRequest } from "./open-request.js";
import { onlookersOf, requireSeen, sees } from "./sight.js";

export async function tryEdit(
  context: LedgerContext,
  viewer: Viewer,
  id: string,
  edit: InboxInput["edit"],
): Promise<CallCard> {
  const args = plainEdit(edit.args, context.limits);
  await sweep(context.store);
  return context.store.read(async (tx) => {
    const round = await requireRound(tx, await requireRoundOfRequest(tx, id));
    requireSeen(viewer, round, requestOf(round, id));
    requireOpen(round, requestOf(round, id));
    const call = undecidedCalls(round).find((each) => each.id === edit.call && sees(viewer, round, each));
    if (!call) throw notFound("open call", edit.call);
    const checked = await checkEdit(context, { tx, round }, call, args);
    const tried = checked ? edited(call, checked, { label: "you", automatic: false }) : call;
    return openCardOf(tried, round.run.owner, onlookersOf(viewer, await rosterReader(tx)([tried])));
  });
}
