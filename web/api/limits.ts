import type { Pause, PauseScope } from "../../src/core/agent-pause.js";
import type { Reply } from "../../src/core/api.js";
import type { BudgetTotal } from "../../src/core/budget.js";
import { address, send } from "./http.js";
import { at } from "./routes.js";

export const MAX_TOTALS = 100;

export const limits = {
  budgets: (): Reply<"listBudgets"> => send("GET", address("budgets", { limit: MAX_TOTALS })),
  reset: (total: string, reason?: string): Promise<BudgetTotal> =>
    send("POST", at("budgets", "reset"), { total, reason }),
  pauses: (): Reply<"listPauses"> => send("GET", at("pauses")),
  pause: (scope: PauseScope, reason?: string): Promise<Pause> => send("POST", at("pause"), { ...scope, reason }),
  unpause: ({ agent, owner }: PauseScope): Reply<"unpause"> => send("POST", at("unpause"), { agent, owner }),
  withdraw: (scope: PauseScope, reason?: string): Reply<"withdraw"> =>
    send("POST", at("withdraw"), { ...scope, reason }),
};
