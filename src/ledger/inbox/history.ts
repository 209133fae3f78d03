// Every call that was ever submitted, whether or not it needed a person.

import { notFound } from "../../core/errors.js";
import type { HistoryQuery, PastCall } from "../../core/inbox.js";
import type { Viewer } from "../../store/audiences.js";
import { roundsOfCalls } from "../../store/history.js";
import { isoTime } from "../../text/duration.js";
import type { LedgerContext } from "../context.js";
import { type CallState, callOf, endingOf, lastRequestFor, type RoundState } from "../machine/state.js";
import { fillPage, PAGE_CHARACTERS } from "../page.js";
import { decode } from "../storage/encoding.js";
import { searchWords } from "../storage/indexes.js";
import { sweep } from "../storage/rounds.js";
import { cardOf, originOf } from "../views/card.js";
import { requireRoundOfCall, sees } from "./visibility.js";

function pastCall(viewer: Viewer, round: RoundState, call: CallState): PastCall {
  const [card, place] = [cardOf(call), { ...originOf(round), createdAt: isoTime(round.createdAt) }];
  if (sees(viewer, round, call)) return { ...card, ...place, request: lastRequestFor(round, call)?.id };
  // The owner of a call that went to others learns that it exists, who had it and how it ended, and no content.
  const { id, callId, tool, status, effect, risk, requirements, approvedBy } = card;
  const ending = endingOf(call);
  return {
    ...{ id, callId, tool, status, effect, risk, requirements, approvedBy, ...place },
    ...{ args: {}, editable: [], footprint: [], reasons: [], remember: { exact: false, patterns: [] } },
    ending: ending && { cause: ending.cause, by: ending.by },
    routed: true,
  };
}

/** With `routed`, the person whose calls are listed even where they went to other approvers. */
function routedOwner(viewer: Viewer, routed?: boolean): string | undefined {
  return routed && viewer.kind === "person" ? viewer.name : undefined;
}

export async function getCall(
  { store }: LedgerContext,
  viewer: Viewer,
  id: string,
  routed?: boolean,
): Promise<PastCall> {
  await sweep(store);
  const { state: round } = await requireRoundOfCall(store, id);
  const call = callOf(round, id);
  if (!sees(viewer, round, call) && routedOwner(viewer, routed) !== round.run.owner) throw notFound("call", id);
  return pastCall(viewer, round, call);
}

/** Newest first. */
export async function pageOfHistory(
  { store }: LedgerContext,
  viewer: Viewer,
  { search = "", tool = "", routed, limit, ...filter }: HistoryQuery,
): Promise<{ calls: PastCall[]; next?: string }> {
  await sweep(store);
  const { rows, now } = await roundsOfCalls(store, viewer, {
    ...filter,
    words: searchWords(search),
    tool: searchWords(tool)[0],
    routedOwner: routedOwner(viewer, routed),
    limit: limit + 1,
  });
  let round: RoundState | undefined;
  const { items, last } = await fillPage(rows, { limit, characters: PAGE_CHARACTERS }, async (row) => {
    if (round?.id !== row.id) round = (await decode(store, row, now))?.state;
    return round && pastCall(viewer, round, callOf(round, row.call_id));
  });
  return { calls: items, next: last?.call_id };
}
