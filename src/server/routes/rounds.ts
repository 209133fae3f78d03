import { z } from "zod";
import { newId } from "../../core/ids.js";
import type { RoundPage } from "../../ledger/service.js";
import { AGENT_INPUT } from "../../schema/agent-input.js";
import { name, object } from "../../schema/inbox-input.js";
import { whole } from "../input.js";
import { SLOTS } from "../quotas.js";
import { route } from "../route.js";
import { text } from "../schemas/people.js";
import { heldBy, round, roundReply } from "../schemas/rounds.js";
import { StreamedReply } from "../streamed-reply.js";
import { waiting, waitMs } from "../waiting.js";

const POST = { method: "POST", access: "agent" } as const;
/** Grows when a request gains a field, which an older server would refuse. The first release gave none, and is 1. */
const API_REVISION = 2;

/** One JSON document with every round, for a client that does not ask for pages. Only one page is held at a time. */
function allPages(page: RoundPage, pageAfter: (after: string) => Promise<RoundPage>, request: Request): StreamedReply {
  return new StreamedReply("application/json", async function* () {
    yield '{"rounds":[';
    for (let separator = ""; ; page = await pageAfter(page.next)) {
      for (const view of page.rounds) {
        yield separator + JSON.stringify(roundReply(view, request));
        separator = ",";
      }
      if (page.next === undefined) break;
    }
    yield "]}";
  });
}

export const ROUND_ROUTES = [
  route({
    ...POST,
    path: "/v1/rounds",
    name: "submit",
    summary: "Submit the calls of one model turn, or find the round that this repeats.",
    body: AGENT_INPUT.submission,
    reply: round,
    handle: async ({ ledger, caller, body, request }) => roundReply(await ledger.agent(caller).submit(body), request),
  }),
  route({
    method: "GET",
    path: "/v1/rounds/{id}",
    name: "wait",
    summary: "The round, once it is past `version`; without one, once it has a call to claim or has ended.",
    access: "agent",
    query: z.strictObject({ version: whole(0, 2 ** 31).optional(), waitMs }),
    reply: round,
    handle(context) {
      const { ledger, caller, id, query, request } = context;
      if (query.waitMs > 0) context.permit.countAs("keyWaits");
      return waiting(context, ledger.agent(caller).wait({ round: id, ...query }, request.signal)).then(async (view) => {
        if (query.waitMs > 0) await context.reauthorize();
        return roundReply(view, request);
      });
    },
  }),
  route({
    ...POST,
    path: "/v1/rounds/{id}/renew",
    name: "renew",
    summary: "Extend the lease of a claim or a waiter. Once `held` is false, stop the tool.",
    body: AGENT_INPUT.lease,
    // Behind the caller's other work, a renewal might come too late.
    separateQueue: { slots: 1 },
    reply: z.object({ held: z.boolean() }),
    handle: async ({ ledger, caller, id, body }) => ({
      held: await ledger.agent(caller).renew({ ...body, round: id }),
    }),
  }),
  route({
    ...POST,
    path: "/v1/rounds/{id}/leave",
    name: "leave",
    summary: "Stop waiting, and take the results if there are any, so that the round is no longer resumable.",
    body: AGENT_INPUT.departure,
    reply: round,
    async handle({ ledger, caller, id, request, body: { deliver, waiter = newId() } }) {
      return roundReply(await ledger.agent(caller).leave({ deliver, waiter, round: id }), request);
    },
  }),
  route({
    ...POST,
    path: "/v1/rounds/{id}/prompt",
    name: "recordPrompt",
    summary:
      "Record that a coding agent put an ordinary ask in its own prompt, or the answer there. It starts nothing.",
    body: AGENT_INPUT.promptAnswer,
    reply: round,
    handle: async ({ ledger, caller, id, body, request }) =>
      roundReply(await ledger.agent(caller).recordPrompt({ ...body, round: id }), request),
  }),
  route({
    ...POST,
    path: "/v1/rounds/{id}/cancel",
    name: "cancelRound",
    summary: "Withdraw the calls that have not started.",
    body: z.strictObject({}),
    reply: round,
    handle: async ({ ledger, caller, id, request }) => roundReply(await ledger.agent(caller).cancelRound(id), request),
  }),
  route({
    method: "GET",
    path: "/v1/rounds",
    name: "listResumable",
    summary: "A gate's rounds whose results no caller has had, oldest first.",
    access: "agent",
    query: z.strictObject({
      gate: name.default("http"),
      after: name.optional().describe("For one page: `start`, or the `next` of the page before. Default: all rounds."),
    }),
    reply: z.object({
      rounds: z.array(round),
      next: text.optional(),
    }),
    // A page can be megabytes.
    separateQueue: { slots: SLOTS / 4 },
    async handle({ ledger, caller, request, query: { gate, after } }) {
      const pageAfter = (after?: string): Promise<RoundPage> => ledger.agent(caller).resumable(gate, after);
      const page = await pageAfter(after === "start" ? undefined : after);
      if (after === undefined && page.next !== undefined) return allPages(page, pageAfter, request);
      return { rounds: page.rounds.map((view) => roundReply(view, request)), next: page.next };
    },
  }),
  route({
    method: "GET",
    path: "/v1/turns",
    name: "listTurns",
    summary: "A thread's recent rounds that have a `turn`, and that asked or do more than read. Oldest first.",
    access: "agent",
    query: AGENT_INPUT.turns,
    reply: z.object({ rounds: z.array(round) }),
    async handle({ ledger, caller, request, query }) {
      const agent = ledger.agent(caller);
      const views = await agent.turns({ ...query, owner: agent.ownerFor(query.owner) });
      return { rounds: views.map((view) => roundReply(view, request)) };
    },
  }),
  route({
    ...POST,
    path: "/v1/rounds/{id}/resume",
    name: "resume",
    summary: "Take a round up again, and announce its open request.",
    body: AGENT_INPUT.resumption,
    reply: round,
    handle: async ({ ledger, caller, id, body, request }) =>
      roundReply(await ledger.agent(caller).resume({ ...body, round: id }), request),
  }),
  route({
    ...POST,
    path: "/v1/runs/cancel",
    name: "cancelRun",
    summary: "Cancel the rounds of a run and its children, which then refuse new ones.",
    body: AGENT_INPUT.cancellation,
    handle({ ledger, caller, body }) {
      const agent = ledger.agent(caller);
      return agent.cancelRun({ ...body, owner: agent.ownerFor(body.owner) });
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/threads",
    name: "deleteThread",
    summary: "Erase a thread's rounds, requests, grants and secrets. Its events stay.",
    access: "agent",
    query: AGENT_INPUT.thread,
    handle({ ledger, caller, query }) {
      const agent = ledger.agent(caller);
      return agent.deleteThread({ ...query, owner: agent.ownerFor(query.owner) });
    },
  }),
  route({
    ...POST,
    path: "/v1/terms",
    name: "getTerms",
    summary: "The limits, and what the library needs of the policy to look at the agent's disk.",
    body: AGENT_INPUT.terms,
    reply: z.looseObject({ limits: object, bindings: object }),
    handle: ({ ledger, caller, body }) => ledger.agent(caller).terms(body.lineage),
  }),
  route({
    method: "GET",
    path: "/v1/key",
    name: "getKey",
    summary: "This key's name, and its owner unless it acts for any.",
    access: "agent",
    reply: z.object({
      name: text,
      owner: text.optional(),
      apiRevision: z.int().optional().describe("Only with the header Holdpoint-Has."),
    }),
    handle: ({ caller: { name, owner }, request }) => ({ name, owner, apiRevision: heldBy(request) && API_REVISION }),
  }),
];
