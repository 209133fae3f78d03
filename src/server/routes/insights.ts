// What history shows about how often people are asked.

import { z } from "zod";
import type { Insights, Suggestions } from "../../core/insights.js";
import { viewerOf } from "../../ledger/access/caller.js";
import { insights } from "../../ledger/learning/insights.js";
import { suggest } from "../../ledger/learning/suggest.js";
import { RefusalIndex } from "../../store/refusals.js";
import type { Store } from "../../store/store.js";
import { unhurried } from "../../store/unhurried.js";
import { whole } from "../input.js";
import { route } from "../route.js";
import { text } from "../schemas/people.js";

/** So that a page takes no longer on a store of any size. The CLI reads all of history. */
const [MOST_ROUNDS, MOST_ASKED_ROUNDS] = [20_000, 2000];

const refusalIndexes = new WeakMap<Store, RefusalIndex>();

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
      refused: count,
      days: z.array(z.object({ date: z.iso.date(), calls: count, asked: count })),
      waits: z.array(z.object({ underMs: count.optional(), requests: count })),
      medianWaitMs: count.optional(),
      askers: z.array(z.object({ label: text, asked: count, refused: count })),
    }) satisfies z.ZodType<Insights>,
    handle: ({ ledger, caller, query, request: { signal } }) =>
      unhurried(ledger.store, signal, (store) =>
        insights(store, { ...query, viewer: viewerOf(caller), mostRounds: MOST_ROUNDS }),
      ),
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
    }) satisfies z.ZodType<Suggestions>,
    async handle({ ledger, caller, query, request: { signal } }) {
      const since = Date.now() - query.days * 86_400_000;
      const refusals = refusalIndexes.get(ledger.store) ?? new RefusalIndex();
      refusalIndexes.set(ledger.store, refusals);
      const asked = { since, refusals, viewer: viewerOf(caller), mostRounds: MOST_ASKED_ROUNDS };
      return unhurried(ledger.store, signal, async (store) => suggest(store, await ledger.policy(), asked));
    },
  }),
];
