// Each look at the store first notices its deadlines, so that none is missed for want of a server.

import type { RequestQuery, UnknownCall } from "../../core/inbox.js";
import type { ApprovalRequest } from "../../core/request.js";
import type { Viewer } from "../../store/audiences.js";
import { findRequests, roundsWithUnknownCalls } from "../../store/find-rounds.js";
import type { LedgerContext } from "../context.js";
import { cardOf, originOf } from "../round/card.js";
import { requireRound, sweep } from "../round/change-round.js";
import { requestOf } from "../round/progress.js";
import { rosterReader } from "../round/roster.js";
import type { Visitor } from "./actor.js";
import { requireRoundOfRequest } from "./open-request.js";
import { fillPage, type PageSize } from "./page.js";
import { requestSeenBy, requireSeen, sees } from "./sight.js";

export async function pageOfRequests(
  { store }: LedgerContext,
  viewer: Viewer,
  query: RequestQuery & PageSize,
): Promise<{ requests: ApprovalRequest[]; next?: string }> {
  await sweep(store);
  return store.read(async (tx) => {
    const rows = await findRequests(tx, viewer, { ...query, limit: query.limit && query.limit + 1 });
    const roster = rosterReader(tx);
    const { items, next } = await fillPage(rows, query, async ({ id, round_id }) => {
      const round = await requireRound(tx, round_id);
      const request = await requestSeenBy(tx, viewer, round, requestOf(round, id), { roster });
      // The viewer's own calls have been denied, and it waits only for other people.
      return request.calls.length > 0 ? request : undefined;
    });
    return { requests: items, next };
  });
}

export async function getRequest(
  { store }: LedgerContext,
  viewer: Viewer,
  id: string,
  named?: Visitor,
): Promise<ApprovalRequest> {
  await sweep(store);
  return store.read(async (tx) => {
    const round = await requireRound(tx, await requireRoundOfRequest(tx, id));
    const request = requestOf(round, id);
    requireSeen(viewer, round, request);
    return requestSeenBy(tx, viewer, round, request, { named });
  });
}

export async function listUnknownCalls(
  { store }: LedgerContext,
  viewer: Viewer,
  query: { owner?: string },
): Promise<UnknownCall[]> {
  await sweep(store);
  return store.read(async (tx) => {
    const calls: UnknownCall[] = [];
    for (const id of await roundsWithUnknownCalls(tx)) {
      const round = await requireRound(tx, id);
      if (query.owner !== undefined && query.owner !== round.run.owner) continue;
      for (const call of round.calls.filter((each) => each.status === "unknown" && sees(viewer, round, each))) {
        calls.push({ ...cardOf(call), ...originOf(round), attempt: call.tokens.length });
      }
    }
    return calls;
  });
}
