import { z } from "zod";
import type { Approval, Decision } from "../../core/inbox.js";
import { extend } from "../../runtime/extend.js";
import { INBOX_INPUT } from "../../schema/inbox-input.js";
import { whole } from "../input.js";
import { route } from "../route.js";
import { approvalRequest, callCard, decidedRequest, next, shortfalls } from "../schemas/people.js";

const DECIDING = { method: "POST", access: "person", malformed: "invalid_decision" } as const;
const refusal = INBOX_INPUT.refusal.omit({ by: true });

export const REQUEST_ROUTES = [
  route({
    method: "GET",
    path: "/v1/requests",
    name: "listRequests",
    summary: "Open requests, oldest first; with another status, newest first.",
    access: "person or agent",
    query: INBOX_INPUT.requestQuery.extend({ limit: whole(1, 1000).default(50) }),
    reply: z.object({ requests: z.array(approvalRequest), next }),
    handle: ({ ledger, caller, query }) => ledger.listings(caller).requests(query),
  }),
  route({
    method: "GET",
    path: "/v1/requests/{id}",
    name: "getRequest",
    summary: "One request, with those of its calls that the caller sees.",
    access: "person or agent",
    reply: approvalRequest,
    handle: ({ ledger, caller, id }) => ledger.inbox(caller).get(id),
  }),
  route({
    ...DECIDING,
    path: "/v1/requests/{id}/decision",
    name: "decide",
    summary: "Answer each call. The first decision wins, and sending the same one again succeeds.",
    body: INBOX_INPUT.decision.omit({ by: true }),
    reply: decidedRequest,
    handle: ({ ledger, caller, id, body }) =>
      ledger.inbox(caller).decide(id, extend(body, { by: caller.name }) as Decision),
  }),
  route({
    ...DECIDING,
    path: "/v1/requests/{id}/approve",
    name: "approve",
    summary: "Approve every call.",
    body: INBOX_INPUT.approval.omit({ by: true }),
    reply: decidedRequest,
    handle: ({ ledger, caller, id, body }) =>
      ledger.inbox(caller).approve(id, extend(body, { by: caller.name }) as Approval),
  }),
  route({
    ...DECIDING,
    path: "/v1/requests/{id}/deny",
    name: "deny",
    summary: "Deny every call.",
    body: refusal,
    reply: decidedRequest,
    handle: ({ ledger, caller, id, body }) => ledger.inbox(caller).deny(id, { ...body, by: caller.name }),
  }),
  route({
    ...DECIDING,
    path: "/v1/requests/{id}/abort",
    name: "abort",
    summary: "End the whole round, so that nothing more in it runs.",
    body: refusal,
    reply: approvalRequest,
    handle: ({ ledger, caller, id, body }) => ledger.inbox(caller).abort(id, { ...body, by: caller.name }),
  }),
  route({
    ...DECIDING,
    path: "/v1/requests/{id}/try-edit",
    name: "tryEdit",
    summary: "The card as an edit would leave it, or the error that it would get. Changes nothing.",
    body: INBOX_INPUT.edit,
    malformed: "invalid_edit",
    reply: callCard,
    handle: ({ ledger, caller, id, body }) => ledger.inbox(caller).tryEdit(id, body),
  }),
  route({
    method: "GET",
    path: "/v1/shortfalls",
    name: "listShortfalls",
    summary: "The require rules for which the accounts are too few.",
    access: "admin",
    reply: shortfalls,
    handle: async ({ ledger }) => ({ shortfalls: await ledger.shortfalls() }),
  }),
];
