import type { Inbox } from "../core/inbox.js";

/** An inbox whose code is loaded when it is first used. */
export function lazyInbox(load: () => Promise<Inbox>): Inbox {
  return {
    list: async (query) => (await load()).list(query),
    get: async (id, options) => (await load()).get(id, options),
    decide: async (id, decision) => (await load()).decide(id, decision),
    approve: async (id, approval) => (await load()).approve(id, approval),
    deny: async (id, refusal) => (await load()).deny(id, refusal),
    abort: async (id, refusal) => (await load()).abort(id, refusal),
    tryEdit: async (id, edit) => (await load()).tryEdit(id, edit),
    unknown: async (query) => (await load()).unknown(query),
    resolve: async (call, resolution) => (await load()).resolve(call, resolution),
    grants: async (query) => (await load()).grants(query),
    revoke: async (target, options) => (await load()).revoke(target, options),
    budgets: async (query) => (await load()).budgets(query),
    resetBudget: async (total, options) => (await load()).resetBudget(total, options),
    pauses: async () => (await load()).pauses(),
    pause: async (scope, options) => (await load()).pause(scope, options),
    unpause: async (scope, options) => (await load()).unpause(scope, options),
    withdraw: async (scope, options) => (await load()).withdraw(scope, options),
    events: async (query) => (await load()).events(query),
  };
}
