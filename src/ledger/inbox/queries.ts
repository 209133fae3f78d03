// Each look at the store first notices its deadlines, so that none is missed for want of a server.
import type { AuditEvent, EventQuery } from "../../core/events.js";
import type { RequestQuery, UnknownCall } from "../../core/inbox.js";
import type { ApprovalRequest } from "../../core/request.js";
import { findEvents } from "../../store/events.js";
import { findRequests, roundsWithUnknownCalls } from "../../store/find-rounds.js";
import type { Transaction } from "../../store/store.js";
import type { LedgerContext } from "../context.js";
import { cardOf, originOf, requestViewWithMessages } from "../round/card.js";
import { requireRound, SWEEP_EVERY_MS, sweep } from "../round/change-round.js";
import { requestOf } from "../round/progress.js";
import { watch } from "../watch.js";
import { requireRoundOfRequest } from "./open-request.js";

async function loadRequest(tx: Transaction, roundId: string, id: string): Promise<ApprovalRequest> {
  const round = await requireRound(tx, roundId);
  return requestViewWithMessages(tx, round, requestOf(round, id));
}

export async function listRequests({ store }: LedgerContext, query: RequestQuery): Promise<ApprovalRequest[]> {
  await sweep(store);
  return store.read(async (tx) => {
    const requests: ApprovalRequest[] = [];
    for (const row of await findRequests(tx, query)) requests.push(await loadRequest(tx, row.round_id, row.id));
    return requests;
  });
}

export async function getRequest({ store }: LedgerContext, id: string): Promise<ApprovalRequest> {
  await sweep(store);
  return store.read(async (tx) => loadRequest(tx, await requireRoundOfRequest(tx, id), id));
}

export async function listUnknownCalls({ store }: LedgerContext, query: { owner?: string }): Promise<UnknownCall[]> {
  await sweep(store);
  return store.read(async (tx) => {
    const calls: UnknownCall[] = [];
    for (const id of await roundsWithUnknownCalls(tx)) {
      const round = await requireRound(tx, id);
      if (query.owner !== undefined && query.owner !== round.run.owner) continue;
      for (const call of round.calls.filter(({ status }) => status === "unknown")) {
        calls.push({ ...cardOf(call), ...originOf(round), attempt: call.tokens.length });
      }
    }
    return calls;
  });
}

export function listEvents(
  context: LedgerContext,
  { waitMs = 0, signal, ...filter }: EventQuery,
): Promise<AuditEvent[]> {
  return watch(context, {
    round: filter.round,
    waitMs,
    signal,
    wakes: ({ event }) =>
      (filter.owner ?? event.owner) === event.owner && (filter.thread ?? event.thread) === event.thread,
    look: async () => {
      await sweep(context.store);
      const found = await context.store.read((tx) => findEvents(tx, filter));
      return { value: found.map(({ event }) => event), enough: found.length > 0, lookAgainInMs: SWEEP_EVERY_MS };
    },
  });
}
