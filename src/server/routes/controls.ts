// Budgets and pauses. An agent's key may look, and can change neither.
import { z } from "zod";
import { INBOX_INPUT } from "../../schema/inbox-input.js";
import { whole } from "../input.js";
import { route } from "../route.js";
import { budgetTotal, pause, text } from "../schemas/people.js";

const READING = { method: "GET", access: "person or agent" } as const;
const ACTING = { method: "POST", access: "person" } as const;
const { reason } = INBOX_INPUT.act.shape;
const pauses = z.object({ pauses: z.array(pause) });

export const CONTROL_ROUTES = [
  route({
    ...READING,
    path: "/v1/budgets",
    name: "listBudgets",
    summary: "The budgets' totals that are in use, most recently used first.",
    query: INBOX_INPUT.budgetQuery.extend({ limit: whole(1, 1000).optional() }),
    reply: z.object({ totals: z.array(budgetTotal) }),
    handle: async ({ ledger, caller, query }) => ({ totals: await ledger.inbox(caller).budgets(query) }),
  }),
  route({
    method: "POST",
    access: "admin",
    path: "/v1/budgets/reset",
    name: "resetBudget",
    summary: "Set one total to zero. The reply has it as it was.",
    body: z.strictObject({ total: INBOX_INPUT.total, reason }),
    reply: budgetTotal,
    handle: ({ ledger, caller, body }) =>
      ledger.inbox(caller).resetBudget(body.total, { by: caller.name, reason: body.reason }),
  }),
  route({
    ...READING,
    path: "/v1/pauses",
    name: "listPauses",
    summary: "The pauses that are in force.",
    reply: pauses,
    handle: async ({ ledger, caller }) => ({ pauses: await ledger.inbox(caller).pauses() }),
  }),
  route({
    ...ACTING,
    path: "/v1/pause",
    name: "pause",
    summary: "Keep the calls of an agent, of an owner, or with neither of everybody, from starting.",
    body: INBOX_INPUT.pauseScope.extend({ reason }),
    reply: pause,
    handle: ({ ledger, caller, body: { reason, ...scope } }) =>
      ledger.inbox(caller).pause(scope, { by: caller.name, reason }),
  }),
  route({
    ...ACTING,
    path: "/v1/unpause",
    name: "unpause",
    summary: "End the pause that has exactly this scope. The reply has those that remain.",
    body: INBOX_INPUT.pauseScope,
    reply: pauses,
    handle: async ({ ledger, caller, body }) => ({
      pauses: await ledger.inbox(caller).unpause(body, { by: caller.name }),
    }),
  }),
  route({
    ...ACTING,
    path: "/v1/withdraw",
    name: "withdraw",
    summary: "Cancel every round of an agent, a key or an owner that has an open request.",
    body: z.strictObject({ ...INBOX_INPUT.withdrawal.shape, reason }),
    reply: z.object({ requests: z.array(text) }),
    handle: async ({ ledger, caller, body: { reason, ...scope } }) => ({
      requests: await ledger.inbox(caller).withdraw(scope, { by: caller.name, reason }),
    }),
  }),
];
