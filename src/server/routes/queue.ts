// What the web inbox asks for besides single requests.
import { z } from "zod";
import { describeError } from "../../core/errors.js";
import { RISKS } from "../../core/tool.js";
import { search } from "../input.js";
import { route } from "../route.js";
import { approvalRequest, text } from "../schemas/people.js";

const entry = approvalRequest
  .pick({
    id: true,
    fingerprint: true,
    createdAt: true,
    expiresAt: true,
    owner: true,
    thread: true,
    agents: true,
    cwd: true,
  })
  .extend({
    tools: z.array(text),
    risk: z.enum(RISKS),
    summary: text,
    vote: z.enum(["approved", "voided"]).optional(),
    unmeetable: z.boolean().optional(),
  });

export const QUEUE_ROUTES = [
  route({
    method: "GET",
    path: "/v1/queue",
    name: "getQueue",
    summary: "The requests that wait for you, in brief: the oldest 5,000, and how many there are.",
    access: "person",
    query: z.strictObject({ search }),
    reply: z.object({
      entries: z.array(entry),
      total: z.int(),
      found: z.array(text).optional().describe("With a search, the ids of the entries that it finds."),
    }),
    handle: ({ ledger, caller, query }) => ledger.listings(caller).queue(query.search),
  }),
  route({
    method: "POST",
    path: "/v1/test-request",
    name: "sendTestRequest",
    summary: "Send yourself a request for a tool that does nothing.",
    access: "person",
    body: z.strictObject({}),
    reply: approvalRequest.pick({ id: true }),
    async handle({ ledger, caller, stopping, log }) {
      const { request, finished } = await ledger.sendTestRequest(caller.name, stopping);
      finished?.catch((error: unknown) =>
        log.warn({ error: describeError(error) }, "a test request was left unfinished"),
      );
      return { id: request.id };
    },
  }),
];
