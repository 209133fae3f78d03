import type { UnderlyingSource } from "node:stream/web";
import { sameViewer, viewerOf } from "../accounts/caller.js";
import { type EventSearch, listEvents } from "../ledger/inbox/events.js";
import type { Visit } from "./route.js";
import { waiting } from "./waiting.js";

/** Keeps proxies from closing a quiet stream. A revoked sign-in is noticed this soon, or before the next event. */
export const HEARTBEAT_MS = 3000;
const PAGE = { limit: 100, characters: 64 * 1024 };

/**
 * Server-sent events. A page is read from the store only once the reader has taken the one before, so one that
 * stalls holds a cursor and nothing more.
 */
export function eventStream(visit: Visit<"person or agent", unknown, unknown>, from: EventSearch): Response {
  const { ledger, gone, stopping, callerNow } = visit;
  const encoder = new TextEncoder();
  const cancelled = new AbortController();
  let { after } = from;
  let viewer = viewerOf(visit.caller);

  const nextText = async (): Promise<string> => {
    const search = { ...from, ...PAGE, after, waitMs: HEARTBEAT_MS, swept: true };
    const page = await waiting(visit, (signal) => listEvents(ledger, viewer, { ...search, signal }), cancelled.signal);
    const readAs = viewer;
    viewer = viewerOf(await callerNow());
    // Their groups changed during the wait, so the page is read again as they are now.
    if (!sameViewer(viewer, readAs)) return ":\n\n";
    after = page.cursor;
    return page.events.map((event) => `id: ${event.cursor}\ndata: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n";
  };

  const source: UnderlyingSource<Uint8Array> = {
    // With its id from the start, a reader that reconnects before any event misses none.
    start: (stream) => stream.enqueue(encoder.encode(`retry: 1000\nid: ${after}\n\n`)),
    async pull(stream) {
      // Whatever failed, the reader learns of it by connecting again.
      const text = stopping.aborted || gone.aborted ? undefined : await nextText().catch(() => undefined);
      if (cancelled.signal.aborted) return;
      if (text === undefined) stream.close();
      else stream.enqueue(encoder.encode(text));
    },
    cancel: () => cancelled.abort(),
  };
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), {
    headers: { "content-type": "text/event-stream", "x-accel-buffering": "no" },
  });
}
