import type { EventPage } from "../core/api.js";
import { describeError, hasCode } from "../core/errors.js";
import type { AuditEvent } from "../core/events.js";
import type { Subscription } from "../core/ledger.js";
import { type Connection, MAX_POLL_MS, type RequestOptions } from "./connection.js";

/** Follows a gate's events by long polls, which go on from their cursor after a restart. */
export function subscribe(connection: Connection, gate: string, listener: (event: AuditEvent) => void): Subscription {
  const stopped = new AbortController();
  let cursor: string | undefined;

  /** Two reads may overlap, and each event is passed on by the first that has it. */
  async function read(waitMs: number, options: RequestOptions): Promise<boolean> {
    const query = { gate, after: cursor ?? "now", waitMs: cursor === undefined ? 0 : waitMs };
    const page = await connection.send<EventPage>("GET", "events", { ...options, query, signal: stopped.signal });
    // Another read has fixed the start, and what came between the two is still to be fetched.
    if (query.after === "now" && cursor !== undefined) return true;
    for (const event of page.events) {
      if (stopped.signal.aborted || Number(event.cursor) <= Number(cursor)) continue;
      cursor = event.cursor;
      listener(event);
    }
    if (cursor === undefined || Number(page.cursor) > Number(cursor)) cursor = page.cursor;
    return page.more;
  }

  async function follow(): Promise<void> {
    while (!stopped.signal.aborted) await read(MAX_POLL_MS, { patienceMs: Infinity, background: true });
  }
  follow().catch((error: unknown) => {
    if (stopped.signal.aborted || hasCode(error, "closed")) return;
    process.emitWarning(`The gate's listeners hear nothing more: ${describeError(error)}`, "HoldpointWarning");
  });

  return {
    async catchUp() {
      for (let more = true; more; ) more = await read(0, {});
    },
    stop: () => stopped.abort(),
  };
}
