// The history, unknown outcomes and grants.
import { z } from "zod";
import { CALL_STATUSES } from "../../core/states.js";
import { INBOX_INPUT, name } from "../../schema/inbox-input.js";
import { flag, search, whole } from "../input.js";
import { route } from "../route.js";
import { callCard, grants, next, pastCall, unknownCall } from "../schemas/people.js";

const READING = { method: "GET", access: "person or agent" } as const;
const time = z.iso.datetime({ offset: true }).transform(Date.parse);
const routed = flag.describe("Also your own calls that went to other approvers, without their content.");

export const RECORD_ROUTES = [
  route({
    ...READING,
    path: "/v1/history",
    name: "listHistory",
    summary: "Every call, allowed ones too, newest first.",
    query: z.strictObject({
      search,
      status: z.enum(CALL_STATUSES).optional(),
      tool: name.optional(),
      owner: name.optional(),
      by: name.optional().describe("Somebody who approved, edited or ended it."),
      since: time.optional(),
      until: time.optional().describe("Calls from this moment on are left out."),
      routed,
      after: name.optional(),
      limit: whole(1, 1000).default(50),
    }),
    reply: z.object({ calls: z.array(pastCall), next }),
    handle: ({ ledger, caller, query }) => ledger.listings(caller).history(query),
  }),
  route({
    ...READING,
    path: "/v1/calls/{id}",
    name: "getCall",
    summary: "One call of the history.",
    query: z.strictObject({ routed }),
    reply: pastCall,
    handle: ({ ledger, caller, id, query }) => ledger.listings(caller).call(id, query.routed),
  }),
  route({
    ...READING,
    path: "/v1/unknown",
    name: "listUnknown",
    summary: "The calls whose outcome nobody knows.",
    query: INBOX_INPUT.scope.pick({ owner: true }),
    reply: z.object({ calls: z.array(unknownCall) }),
    handle: async ({ ledger, caller, query }) => ({ calls: await ledger.inbox(caller).unknown(query) }),
  }),
  route({
    method: "POST",
    path: "/v1/calls/{id}/resolution",
    name: "resolve",
    summary: "Say how a call with an unknown outcome ended, or have it run again.",
    access: "person",
    body: INBOX_INPUT.resolution.omit({ by: true }),
    reply: callCard,
    handle: ({ ledger, caller, id, body }) => ledger.inbox(caller).resolve(id, { ...body, by: caller.name }),
  }),
  route({
    ...READING,
    path: "/v1/grants",
    name: "listGrants",
    summary: "The grants: calls that an approver chose to always allow.",
    query: INBOX_INPUT.scope,
    reply: grants,
    handle: async ({ ledger, caller, query }) => ({ grants: await ledger.inbox(caller).grants(query) }),
  }),
  route({
    method: "DELETE",
    path: "/v1/grants/{id}",
    name: "revokeGrant",
    summary: "Revoke one grant.",
    access: "person",
    reply: grants,
    handle: async ({ ledger, caller, id }) => ({
      grants: await ledger.inbox(caller).revoke(id, { by: caller.name }),
    }),
  }),
  route({
    method: "DELETE",
    path: "/v1/grants",
    name: "revokeThreadGrants",
    summary: "Revoke all grants that were made in a thread.",
    access: "person",
    query: INBOX_INPUT.scope.required(),
    reply: grants,
    handle: async ({ ledger, caller, query }) => ({
      grants: await ledger.inbox(caller).revoke(query, { by: caller.name }),
    }),
  }),
];
