// Listing requests and calls. Each query first applies overdue deadlines, since no server may be running to do so.
import type { RequestQuery, UnknownCall } from "../../core/inbox.js";
import type { ApprovalRequest } from "../../core/request.js";
import type { Viewer } from "../../store/audiences.js";
import { type Backlog, countBacklog, roundsOfRequests, roundsWithUnknownCalls } from "../../store/rounds.js";
import type { LedgerContext } from "../context.js";
import { requestOf } from "../machine/state.js";
import { fillPage, type PageSize } from "../page.js";
import { decode } from "../storage/encoding.js";
import { rosterReader } from "../storage/roster.js";
import { decodeEach, sweep } from "../storage/rounds.js";
import { cardOf, originOf } from "../views/card.js";
import type { NamedActor } from "./actors.js";
import { withEarlierCalls } from "./earlier-calls.js";
import { requestSeenBy, requireRoundOfRequest, requireSeen, sees } from "./visibility.js";

export async function pageOfRequests(
  { store }: LedgerContext,
  viewer: Viewer,
  query: RequestQuery & PageSize,
): Promise<{ requests: ApprovalRequest[]; next?: string }> {
  await sweep(store);
  const { rows, now } = await roundsOfRequests(store, viewer, { ...query, limit: query.limit && query.limit + 1 });
  const roster = rosterReader(store);
  const { items, last } = await fillPage(rows, query, async (row) => {
    const round = (await decode(store, row, now))?.state;
    const request = round && (await requestSeenBy(store, viewer, round, requestOf(round, row.request), { roster }));
    // It has no calls if the viewer's own have been denied, and it waits only for other people.
    return request?.calls.length ? request : undefined;
  });
  return { requests: items, next: last?.request };
}

export async function getRequest(
  { store }: LedgerContext,
  viewer: Viewer,
  id: string,
  named?: NamedActor,
): Promise<ApprovalRequest> {
  await sweep(store);
  const { state: round } = await requireRoundOfRequest(store, id);
  const request = requestOf(round, id);
  requireSeen(viewer, round, request);
  return withEarlierCalls(store, viewer, round, await requestSeenBy(store, viewer, round, request, { named }));
}

export async function listUnknownCalls(
  { store }: LedgerContext,
  viewer: Viewer,
  query: { owner?: string },
): Promise<UnknownCall[]> {
  await sweep(store);
  const calls: UnknownCall[] = [];
  for await (const { state: round } of decodeEach(store, await roundsWithUnknownCalls(store))) {
    if (query.owner !== undefined && query.owner !== round.run.owner) continue;
    for (const call of round.calls.filter((each) => each.phase.status === "unknown" && sees(viewer, round, each))) {
      calls.push({ ...cardOf(call), ...originOf(round), attempt: call.attempts.length });
    }
  }
  return calls;
}

/** How much of what the viewer sees is waiting for a person. */
export function backlogOf({ store }: LedgerContext, viewer: Viewer): Promise<Backlog> {
  return store.read((tx) => countBacklog(tx, viewer));
}
