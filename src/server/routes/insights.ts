// What history shows about how often people are asked.

import { z } from "zod";
import { viewerOf } from "../../accounts/caller.js";
import { serveInsights, serveSuggestions } from "../../learning/server-queries.js";
import { whole } from "../input.js";
import { route } from "../route.js";
import { text } from "../schemas/people.js";

const count = z.int();
const days = whole(1, 366).default(30);

export const INSIGHT_ROUTES = [
  route({
    method: "GET",
    path: "/v1/insights",
    name: "getInsights",
    summary: "How often the calls that you see went to a person, how long that took, and what asks most.",
    access: "person",
    query: z.strictObject({
      days,
      utcOffset: z.coerce.number().int().min(-840).max(840).default(0).describe("Minutes east of UTC."),
    }),
    reply: z.object({
      cutAt: z.iso.datetime().optional().describe("Set where only the calls after this time are counted."),
      calls: count,
      asked: count,
      approved: count,
      edited: count,
      refused: count,
      days: z.array(z.object({ date: z.iso.date(), calls: count, asked: count })),
      waits: z.array(z.object({ underMs: count.optional(), requests: count })),
      medianWaitMs: count.optional(),
      askers: z.array(z.object({ label: text, asked: count, refused: count })),
    }),
    handle: ({ ledger, caller, query, request: { signal } }) =>
      serveInsights(ledger, { ...query, viewer: viewerOf(caller) }, signal),
  }),
  route({
    method: "GET",
    path: "/v1/suggestions",
    name: "listSuggestions",
    summary: "Allow rules for what people keep approving, among the calls that you see.",
    access: "person",
    query: z.strictObject({ days }),
    reply: z.object({
      suggestions: z.array(z.object({ rule: text, saves: count, example: text })),
      questions: count,
      saved: count,
      file: text.optional().describe("The policy file that they go in."),
    }),
    handle: ({ ledger, caller, query, request: { signal } }) =>
      serveSuggestions(ledger, { ...query, viewer: viewerOf(caller) }, signal),
  }),
];
