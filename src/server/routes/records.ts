// What has happened, and what stands: the history, unknown outcomes and grants.
import { z } from "zod";
import { viewerOf } from "../../accounts/caller.js";
import { CALL_STATUSES } from "../../core/states.js";
import { getCall, pageOfHistory } from "../../ledger/inbox/history.js";
import { callerInbox } from "../../ledger/inbox/inbox.js";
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
    handle: ({ ledger, caller, query }) => pageOfHistory(ledger, viewerOf(caller), query),
  }),
  route({
    ...READING,
    path: "/v1/calls/{id}",
    name: "getCall",
    summary: "One call of the history.",
    query: z.strictObject({ routed }),
    reply: pastCall,
    handle: ({ ledger, caller, id, query }) => getCall(ledger, viewerOf(caller), id, query.routed),
  }),
  route({
    ...READING,
    path: "/v1/unknown",
    name: "listUnknown",
    summary: "The calls whose outcome nobody knows.",
    query: INBOX_INPUT.scope.pick({ owner: true }),
    reply: z.object({ calls: z.array(unknownCall) }),
    handle: async ({ ledger, caller, query }) => ({ calls: await callerInbox(ledger, caller).unknown(query) }),
  }),
  route({
    method: "POST",
    path: "/v1/calls/{id}/resolution",
    name: "resolve",
    summary: "Say how a call with an unknown outcome ended, or have it run again.",
    access: "person",
    body: INBOX_INPUT.resolution.omit({ by: true }),
    reply: callCard,
    handle: ({ ledger, caller, id, body }) => callerInbox(ledger, caller).resolve(id, { ...body, by: caller.name }),
  }),
  route({
    ...READING,
    path: "/v1/grants",
    name: "listGrants",
    summary: "What is always allowed.",
    query: INBOX_INPUT.scope,
    reply: grants,
    handle: async ({ ledger, caller, query }) => ({ grants: await callerInbox(ledger, caller).grants(query) }),
  }),
  route({
    method: "DELETE",
    path: "/v1/grants/{id}",
    name: "revokeGrant",
    summary: "Revoke one grant.",
    access: "person",
    reply: grants,
    handle: async ({ ledger, caller, id }) => ({
      grants: await callerInbox(ledger, caller).revoke(id, { by: caller.name }),
    }),
  }),
  route({
    method: "DELETE",
    path: "/v1/grants",
    name: "revokeThreadGrants",
    summary: "Revoke all that were made in a thread.",
    access: "person",
    query: INBOX_INPUT.scope.required(),
    reply: grants,
    handle: async ({ ledger, caller, query }) => ({
      grants: await callerInbox(ledger, caller).revoke(query, { by: caller.name }),
    }),
  }),
];
