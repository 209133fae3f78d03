import { z } from "zod";
import { seeTheSame } from "../../accounts/caller.js";
import type { EventPage } from "../../core/api.js";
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
    async handle(context) {
      const { ledger, query, reauthorize } = context;
      const start = query.after === "now" ? await ledger.latestCursor() : query.after;
      // A key for any owner sees every round, and must not see who has access.
      const system = query.system && context.caller.kind === "person";
      const search = { ...query, system, after: start };
      if (query.waitMs === 0) return ledger.listings(context.caller).events(search);
      context.permit.countAs("keyStreams");
      const { signal } = context.request;
      const poll = async (): Promise<EventPage> => {
        const until = performance.now() + query.waitMs;
        let { caller } = context;
        // In short waits, so that one ends soon after its caller loses their access.
        for (let after = start; ; ) {
          const waitMs = Math.min(Math.max(until - performance.now(), 0), HEARTBEAT_MS);
          const page = await ledger.listings(caller).events({ ...search, after, waitMs, signal, swept: true });
          const readAs = caller;
          caller = await reauthorize();
          if (!seeTheSame(caller, readAs)) after = start;
          else if (page.events.length > 0 || waitMs < HEARTBEAT_MS || signal.aborted || context.stopping.aborted)
            return page;
          else after = page.cursor;
        }
      };
      return waiting(context, poll());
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
    async handle(context) {
      const from = parseInput(
        after,
        context.request.headers.get("last-event-id") || context.query.after,
        "invalid_input",
      );
      return eventStream(context, {
        ...context.query,
        after: from === "now" ? await context.ledger.latestCursor() : from,
      });
    },
  }),
];
