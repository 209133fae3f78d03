import { seeTheSame } from "../accounts/caller.js";
import type { EventSearch } from "../ledger/service.js";
import type { RouteContext } from "./route.js";
import { StreamedReply } from "./streamed-reply.js";
import { waiting } from "./waiting.js";

/** Keeps proxies from closing a quiet stream. A revoked sign-in is noticed this soon, or before the next event. */
export const HEARTBEAT_MS = 3000;
const PAGE = { limit: 100, characters: 64 * 1024 };

/**
 * Server-sent events. A page is read from the store only once the reader has taken the one before, so one that
 * stalls holds a cursor and nothing more.
 */
export function eventStream(
  context: RouteContext<"person or agent", unknown, unknown>,
  { rights, ...from }: EventSearch & { rights?: boolean },
): StreamedReply {
  const { ledger, stopping, reauthorize } = context;
  let { after } = from;
  let { caller } = context;

  const nextText = async (ended: AbortSignal): Promise<string> => {
    const search = { ...from, ...PAGE, after, waitMs: HEARTBEAT_MS, swept: true };
    const page = await waiting(context, ledger.listings(caller).events({ ...search, signal: ended }));
    const readAs = caller;
    caller = await reauthorize();
    // Their groups changed during the wait, so the page is read again as they are now.
    if (!seeTheSame(caller, readAs)) return rights ? "event: rights\ndata: {}\n\n" : ":\n\n";
    after = page.cursor;
    return page.events.map((event) => `id: ${event.cursor}\ndata: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n";
  };

  context.permit.countAs("keyStreams");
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
