import { sameViewer, viewerOf } from "../accounts/caller.js";
import { type EventSearch, listEvents } from "../ledger/inbox/events.js";
import { StreamedReply } from "./reply.js";
import type { Visit } from "./route.js";
import { waiting } from "./waiting.js";

/** Keeps proxies from closing a quiet stream. A revoked sign-in is noticed this soon, or before the next event. */
export const HEARTBEAT_MS = 3000;
const PAGE = { limit: 100, characters: 64 * 1024 };

/**
 * Server-sent events. A page is read from the store only once the reader has taken the one before, so one that
 * stalls holds a cursor and nothing more.
 */
export function eventStream(
  visit: Visit<"person or agent", unknown, unknown>,
  { rights, ...from }: EventSearch & { rights?: boolean },
): StreamedReply {
  const { ledger, stopping, callerNow } = visit;
  let { after } = from;
  let viewer = viewerOf(visit.caller);

  const nextText = async (ended: AbortSignal): Promise<string> => {
    const search = { ...from, ...PAGE, after, waitMs: HEARTBEAT_MS, swept: true };
    const page = await waiting(visit, (signal) => listEvents(ledger, viewer, { ...search, signal }), ended);
    const readAs = viewer;
    viewer = viewerOf(await callerNow());
    // Their groups changed during the wait, so the page is read again as they are now.
    if (!sameViewer(viewer, readAs)) return rights ? "event: rights\ndata: {}\n\n" : ":\n\n";
    after = page.cursor;
    return page.events.map((event) => `id: ${event.cursor}\ndata: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n";
  };

  visit.admission.waitUnder("keyStreams");
  return new StreamedReply("text/event-stream", async function* (ended) {
    // With its id from the start, a reader that reconnects before any event misses none.
    yield `retry: 1000\nid: ${after}\n\n`;
    try {
      while (!stopping.aborted && !ended.aborted) yield await nextText(ended);
    } catch {
      // Whatever failed, the reader learns of it by connecting again.
    }
  });
}
