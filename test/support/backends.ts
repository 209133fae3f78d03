import { join } from "node:path";
import { createGate } from "../../src/index.js";
import { httpBackend } from "./http-backend.js";
import { scratchSchema } from "./postgres.js";
import { storeFolder } from "./scratch.js";

async function embedded(store) {
  // Under a policy of its own, as the CLI is: a request is judged by the one that it keeps.
  const decider = await createGate({ store, policy: { mode: "open" } });
  return {
    store,
    connect: async (options) => ({ store, ...options }),
    inbox: () => decider.inbox,
    decider: async () => ({ store, policy: {} }),
    close: () => decider.close(),
  };
}

/**
 * What the contract suite runs against. Each gives:
 * - `connect(options)`: the options, for `createGate`, of an agent whose ledger has this policy, these approvers and limits;
 * - `inbox()`: an inbox on that ledger that acts for whoever `by` names;
 * - `decider(by)`: the `createGate` options of another process that decides as `by`;
 * - `close()`.
 */
export const BACKENDS = {
  sqlite: () => embedded(join(storeFolder(), "store", "holdpoint.db")),
  http: httpBackend,
  postgres: () => embedded(scratchSchema()),
};
