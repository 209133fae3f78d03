import type { EventPage } from "../../core/api.js";
import type { AuditEvent, EventQuery } from "../../core/events.js";
import { isInAudience, loadAudience, OWNER_OR_ADMIN, type Viewer } from "../../store/audiences.js";
import { eventsOfSeenRounds, latestCursor, type StoredEvent } from "../../store/events.js";
import type { Transaction } from "../../store/store.js";
import { parseTime } from "../../text/time.js";
import type { LedgerContext } from "../context.js";
import { SWEEP_EVERY_MS, sweep } from "../storage/rounds.js";
import { watch } from "../watch.js";

const ROWS_AT_ONCE = 100;

export interface EventSearch extends EventQuery {
  /** Only those that concern a gate of this name, or no gate. */
  gate?: string;
  /** The listing ends early once it is this large. */
  characters?: number;
  /** The caller runs `sweep` on a timer, so a wait need not. */
  swept?: boolean;
}

function subjectOf(event: AuditEvent): string | undefined {
  if ("call" in event) return event.call;
  if ("request" in event) return event.request;
  return event.type === "round.stopped" ? event.round : undefined;
}

/** Approvers who share a round see each other's calls no more in its events than on its card. */
async function isSeen(tx: Transaction, viewer: Viewer, event: AuditEvent): Promise<boolean> {
  if (viewer.kind === "program") return true;
  const subject = subjectOf(event);
  return isInAudience(viewer, subject ? await loadAudience(tx, subject) : [OWNER_OR_ADMIN], event.owner);
}

async function readPage(tx: Transaction, viewer: Viewer, search: EventSearch): Promise<EventPage> {
  const { last, limit = Infinity, characters } = search;
  const cursor = await latestCursor(tx);
  const newestFirst = last !== undefined;
  const range = { after: Number(search.after ?? 0), before: Number(cursor) + 1 };
  const times = { since: parseTime(search.since ?? ""), until: parseTime(search.until ?? "", { end: true }) };
  const events: AuditEvent[] = [];
  let room = characters ?? Infinity;
  for (let more = true; more; ) {
    const rows = await eventsOfSeenRounds(tx, viewer, {
      ...search,
      ...range,
      ...times,
      newestFirst,
      limit: Math.min(last ?? limit, ROWS_AT_ONCE),
    });
    more = rows.length === Math.min(last ?? limit, ROWS_AT_ONCE);
    for (const event of rows) {
      range[newestFirst ? "before" : "after"] = Number(event.cursor);
      if (!(await isSeen(tx, viewer, event))) continue;
      events.push(event);
      if (characters) room -= JSON.stringify(event).length;
      if (events.length < (last ?? limit) && room > 0) continue;
      return newestFirst
        ? { events: events.reverse(), cursor, more: true }
        : { events, cursor: event.cursor, more: true };
    }
  }
  return { events: newestFirst ? events.reverse() : events, cursor, more: false };
}

/** In a transaction, which also checks that the store is still in place and of a known format. */
export function currentCursor({ store }: LedgerContext): Promise<string> {
  return store.read(latestCursor);
}

export function listEvents(context: LedgerContext, viewer: Viewer, search: EventSearch): Promise<EventPage> {
  const { waitMs = 0, signal, swept } = search;
  const owner = search.owner ?? (viewer.kind === "program" ? viewer.owner : undefined);
  const concerns = ({ event, gate }: StoredEvent): boolean =>
    (owner ?? event.owner) === event.owner &&
    (search.thread ?? event.thread) === event.thread &&
    (gate === null || (search.gate ?? gate) === gate);
  let { after } = search;
  return watch<EventPage>(context, {
    round: search.round,
    waitMs,
    signal,
    wakes: concerns,
    check: async ({ last }) => {
      if (!swept) await sweep(context.store);
      const page = await context.store.read((tx) => readPage(tx, viewer, { ...search, after }));
      after = page.cursor;
      return last || page.events.length > 0 ? { found: page } : { checkAgainInMs: swept ? Infinity : SWEEP_EVERY_MS };
    },
  });
}
