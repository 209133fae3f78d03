import { isoTime } from "../../core/duration.js";
import { notFound } from "../../core/errors.js";
import type { HistoryQuery, PastCall } from "../../core/inbox.js";
import { isName } from "../../core/names.js";
import type { Viewer } from "../../store/audiences.js";
import { roundOfCall } from "../../store/find-rounds.js";
import { findCalls } from "../../store/history.js";
import type { CallRecord, RoundRecord } from "../../store/records.js";
import type { LedgerContext } from "../context.js";
import { cardOf, originOf } from "../round/card.js";
import { requireRound, sweep } from "../round/change-round.js";
import { callOf, lastRequestFor } from "../round/progress.js";
import { foldForSearch } from "../round/search-text.js";
import { fillPage, PAGE_CHARACTERS } from "./page.js";
import { sees } from "./sight.js";

function pastCall(round: RoundRecord, call: CallRecord): PastCall {
  const request = lastRequestFor(round, call)?.id;
  return { ...cardOf(call), ...originOf(round), createdAt: isoTime(round.createdAt), request };
}

export async function getCall({ store }: LedgerContext, viewer: Viewer, id: string): Promise<PastCall> {
  await sweep(store);
  return store.read(async (tx) => {
    const roundId = isName(id) ? await roundOfCall(tx, id) : undefined;
    const round = roundId === undefined ? undefined : await requireRound(tx, roundId);
    if (!round || !sees(viewer, round, callOf(round, id))) throw notFound("call", id);
    return pastCall(round, callOf(round, id));
  });
}

/** Every call that the viewer sees, allowed ones too, newest first. */
export async function pageOfHistory(
  { store }: LedgerContext,
  viewer: Viewer,
  { search = "", limit, ...filter }: HistoryQuery,
): Promise<{ calls: PastCall[]; next?: string }> {
  const words = foldForSearch(search).split(/\s+/).filter(Boolean);
  await sweep(store);
  return store.read(async (tx) => {
    const rows = await findCalls(tx, viewer, { ...filter, words, limit: limit + 1 });
    let round: RoundRecord | undefined;
    const { items, next } = await fillPage(rows, { limit, characters: PAGE_CHARACTERS }, async ({ id, round_id }) => {
      if (round?.id !== round_id) round = await requireRound(tx, round_id);
      return pastCall(round, callOf(round, id));
    });
    return { calls: items, next };
  });
}
