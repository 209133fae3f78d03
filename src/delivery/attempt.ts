import { HoldpointError, hasCode } from "../core/errors.js";
import type { AuditEvent } from "../core/events.js";
import type { Delivery, Destination, DestinationHost, Notice } from "../core/notice.js";
import { withEarlierCalls } from "../ledger/inbox/earlier-calls.js";
import { rosterReader } from "../ledger/storage/roster.js";
import { findRound } from "../ledger/storage/rounds.js";
import { requestView } from "../ledger/views/card.js";
import { linkedController, sleep } from "../runtime/signals.js";
import { cursorOf, loadMemo, type NoticeRecord } from "../store/outbox-notices.js";
import type { Store, Transaction } from "../store/store.js";
import { isoTime } from "../text/duration.js";
import { clip, visible } from "../text/visible.js";
import type { Attempt } from "./record-result.js";

export interface SendOptions extends Pick<DestinationHost, "linkTo"> {
  store: Store;
  timeoutMs: number;
}

async function noticeOf(tx: Transaction, record: NoticeRecord, linkTo: DestinationHost["linkTo"]): Promise<Notice> {
  const { id, owner, thread, gate, destination, queuedAt } = record;
  const stamp = { cursor: await cursorOf(tx, record), at: isoTime(queuedAt), owner, thread };
  const event = { ...record.event, ...stamp } as AuditEvent;
  const requestId = record.event.request;
  if (requestId === undefined) return { id, event, gate };
  const round = (await findRound(tx, record.round))?.state;
  const stored = round?.requests.find((each) => each.id === requestId);
  const request =
    round && stored && requestView(round, stored, { roster: (await rosterReader(tx)(round.calls)).members });
  const memo = await loadMemo(tx, destination, requestId);
  return { id, event, gate, request, link: request && linkTo(request.id), memo };
}

/** The notice, with the same calls that were made before, as far as the destination's readers may see them. */
async function withHistory(store: Store, destination: Destination, round: string, notice: Notice): Promise<Notice> {
  const readers = notice.request && destination.readersOf?.(notice.request);
  const state = readers && (await findRound(store, round))?.state;
  if (!notice.request || !readers || !state) return notice;
  const viewer = { kind: "person", name: destination.name, ...readers } as const;
  return { ...notice, request: await withEarlierCalls(store, viewer, state, notice.request) };
}

/** The error's code or name. The text of an unexpected error might quote an address or a token. */
export function errorKind(error: unknown): string {
  if (error instanceof HoldpointError) return error.code;
  return error instanceof Error ? error.name : "an error";
}

function afterThrow(error: unknown): Attempt["result"] {
  if (hasCode(error, "store_unavailable")) return { status: "interrupted" };
  return { status: "failed", cause: `sending threw ${errorKind(error)}` };
}

/** Never rejects, and ends at the time-out or the signal even if the destination ignores them. */
export async function attempt(
  { store, timeoutMs, linkTo }: SendOptions,
  destination: Destination,
  record: NoticeRecord,
  signal: AbortSignal,
): Promise<Attempt["result"]> {
  const over = linkedController(signal);
  const send = async (): Promise<Delivery> => {
    const stored = await store.read((tx) => noticeOf(tx, record, linkTo));
    const notice = await withHistory(store, destination, record.round, stored);
    over.signal.throwIfAborted();
    return destination.send(notice, over.signal);
  };
  const result = await Promise.race([
    send().catch(afterThrow),
    sleep(timeoutMs, over.signal).then((): Delivery => ({ status: "failed", cause: `no answer in ${timeoutMs} ms` })),
  ]);
  over.abort();
  if (!("cause" in result)) return result;
  return signal.aborted ? { status: "interrupted" } : { ...result, cause: visible(clip(result.cause, 300)) };
}
