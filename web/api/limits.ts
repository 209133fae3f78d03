import type { Pause, PauseScope } from "../../src/core/agent-pause.js";
import type { BudgetTotal } from "../../src/core/budget.js";
import { address, send } from "./http.js";
import { at } from "./routes.js";

export const MOST_TOTALS = 100;

export const limits = {
  budgets: (): Promise<{ totals: BudgetTotal[] }> => send("GET", address("budgets", { limit: MOST_TOTALS })),
  reset: (total: string, reason?: string): Promise<BudgetTotal> =>
    send("POST", at("budgets", "reset"), { total, reason }),
  pauses: (): Promise<{ pauses: Pause[] }> => send("GET", at("pauses")),
  pause: (scope: PauseScope, reason?: string): Promise<Pause> => send("POST", at("pause"), { ...scope, reason }),
  unpause: ({ agent, owner }: PauseScope): Promise<unknown> => send("POST", at("unpause"), { agent, owner }),
  withdraw: (scope: PauseScope, reason?: string): Promise<{ requests: string[] }> =>
    send("POST", at("withdraw"), { ...scope, reason }),
};
