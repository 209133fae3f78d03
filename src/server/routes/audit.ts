// The audit trail as a whole: its export, its checkpoints and erasure.
import { z } from "zod";
import { takeCheckpoint } from "../../audit/checkpoint.js";
import { CSV_HEAD, eventAsCsv } from "../../audit/csv.js";
import { INBOX_INPUT, name } from "../../schema/inbox-input.js";
import { route } from "../route.js";
import { text } from "../schemas/people.js";
import { StreamedReply } from "../streamed-reply.js";

const PAGE = { limit: 500, swept: true, system: true };

export const AUDIT_ROUTES = [
  route({
    method: "GET",
    path: "/v1/audit.csv",
    name: "exportAudit",
    summary: "The events that this person may see, as CSV, oldest first.",
    access: "person",
    query: INBOX_INPUT.eventQuery.pick({ since: true, until: true, owner: true, thread: true }),
    reply: "text/csv",
    handle: ({ ledger, query, reauthorize }) =>
      new StreamedReply("text/csv; charset=utf-8", async function* () {
        yield CSV_HEAD;
        for (let after: string | undefined = "0"; after !== undefined; ) {
          const page = await ledger.listings(await reauthorize()).events({ ...query, ...PAGE, after });
          if (page.events.length > 0) yield page.events.map(eventAsCsv).join("");
          after = page.more ? page.cursor : undefined;
        }
      }),
  }),
  route({
    method: "GET",
    path: "/v1/audit/checkpoint",
    name: "getCheckpoint",
    summary: "The newest link of the audit trail's chain, to be kept elsewhere.",
    access: "admin or monitor",
    reply: z.object({ cursor: text, link: text, at: text }),
    handle: ({ ledger }) => takeCheckpoint(ledger.store),
  }),
  route({
    method: "POST",
    path: "/v1/erasures",
    name: "eraseOwner",
    summary: "Erase all that is stored of an owner's calls, and cancel those that wait.",
    access: "admin",
    body: z.strictObject({ owner: name }),
    reply: z.object({
      erasure: text.describe("Names this erasure on the audit trail."),
      threads: z.int(),
      rounds: z.int(),
      events: z.int(),
      cancelled: z.array(z.object({ round: text, request: text.optional() })),
    }),
    handle: ({ ledger, caller, body }) => ledger.erase(body.owner, caller.name),
  }),
];
