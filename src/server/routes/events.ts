import { z } from "zod";
import { sameViewer, viewerOf } from "../../accounts/caller.js";
import { currentCursor, listEvents } from "../../ledger/inbox/events.js";
import { PAGE_CHARACTERS } from "../../ledger/page.js";
import { cursor, INBOX_INPUT, name, parseInput } from "../../schema/inbox-input.js";
import { eventStream, HEARTBEAT_MS } from "../event-stream.js";
import { flag, whole } from "../input.js";
import { route } from "../route.js";
import { auditEvent, text } from "../schemas/people.js";
import { waiting, waitMs } from "../waiting.js";

const filter = z.strictObject({ owner: name, thread: name, round: name, gate: name }).partial();
const after = z.union([cursor, z.literal("now")], "must be an event's cursor, or now");

export const EVENT_ROUTES = [
  route({
    method: "GET",
    path: "/v1/events",
    name: "listEvents",
    summary: "The audit trail, oldest first.",
    access: "person or agent",
    query: filter.extend({
      ...INBOX_INPUT.eventQuery.pick({ since: true, until: true }).shape,
      system: z
        .stringbool()
        .optional()
        .describe("For an admin, also changes of policy and access, pruning and erasure."),
      after: after.optional(),
      limit: whole(1, 1000).default(200),
      last: whole(1, 1000).optional().describe("At most this many, from the newest."),
      waitMs,
    }),
    reply: z.object({
      events: z.array(auditEvent),
      cursor: text.describe("Pass it as `after` to go on from here."),
      more: z.boolean().describe("The page was full."),
    }),
    async handle(visit) {
      const { ledger, query, callerNow } = visit;
      const start = query.after === "now" ? await currentCursor(ledger) : query.after;
      // A key for any owner sees every round, and must not see who has access.
      const system = query.system && visit.caller.kind === "person";
      const search = { ...query, system, after: start, characters: PAGE_CHARACTERS };
      if (query.waitMs === 0) return listEvents(ledger, viewerOf(visit.caller), search);
      visit.admission.waitUnder("keyStreams");
      return waiting(visit, async (signal) => {
        const until = performance.now() + query.waitMs;
        let viewer = viewerOf(visit.caller);
        // In stretches, so that whoever loses their access also loses their wait.
        for (let after = start; ; ) {
          const waitMs = Math.min(Math.max(until - performance.now(), 0), HEARTBEAT_MS);
          const page = await listEvents(ledger, viewer, { ...search, after, waitMs, signal, swept: true });
          const readAs = viewer;
          viewer = viewerOf(await callerNow());
          if (!sameViewer(viewer, readAs)) after = start;
          else if (page.events.length > 0 || waitMs < HEARTBEAT_MS || signal.aborted) return page;
          else after = page.cursor;
        }
      });
    },
  }),
  route({
    method: "GET",
    path: "/v1/events/stream",
    name: "streamEvents",
    summary: "Events as they happen, over SSE. Each message's id is its cursor, and Last-Event-ID resumes.",
    access: "person or agent",
    query: filter.extend({
      after: after.default("now"),
      rights: flag.describe("Also send a message named `rights` when the reader's own change."),
    }),
    reply: "text/event-stream",
    async handle(visit) {
      const from = parseInput(after, visit.request.headers.get("last-event-id") || visit.query.after, "invalid_input");
      return eventStream(visit, { ...visit.query, after: from === "now" ? await currentCursor(visit.ledger) : from });
    },
  }),
];
