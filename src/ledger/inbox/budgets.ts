// What people see of budgets, and an admin's reset.
import type { BudgetCall, BudgetTotal, BudgetUse } from "../../core/budget.js";
import { HoldpointError } from "../../core/errors.js";
import type { CallCard } from "../../core/request.js";
import { fromMillionths } from "../../policy/budgets.js";
import { isInAudience, type Viewer } from "../../store/audiences.js";
import { deleteTotal, findTotals, loadTotalUsage, lockTotal, type TotalRow } from "../../store/budgets.js";
import { appendEvent } from "../../store/events.js";
import type { Session, Store } from "../../store/store.js";
import { isoTime } from "../../text/duration.js";
import { totalId } from "../judge.js";
import type { Actor, CallState } from "../machine/state.js";
import { audienceOf } from "../storage/indexes.js";
import { type Spender, spendersOf } from "../storage/totals.js";

const DEFAULT_LIMIT = 100;

function seesEveryTotal(viewer: Viewer): boolean {
  return viewer.kind === "person" ? viewer.admin : viewer.owner === undefined;
}

async function clockOf(session: Session): Promise<number> {
  return (await session.select("SELECT 1 AS one")).now;
}

function callView({ round: { run, createdAt }, call, amount }: Spender): BudgetCall {
  const { owner, thread } = run;
  return { id: call.id, tool: call.tool.name, owner, thread, amount: fromMillionths(amount), at: isoTime(createdAt) };
}

/** How a total stands now, leaving out the share of the call `except`. */
async function useOf(
  session: Session,
  viewer: Viewer,
  id: string,
  now: number,
  except = "",
): Promise<Pick<BudgetUse, "used" | "for" | "calls">> {
  const usage = (await loadTotalUsage(session, [id], [except], now)).get(id);
  const seen = (await spendersOf(session, id, now)).filter(
    ({ round, call }) => call.id !== except && isInAudience(viewer, audienceOf(call), round.run.owner),
  );
  return {
    used: fromMillionths((usage?.used ?? 0n) - (usage?.shares.get(except) ?? 0n)),
    // The total itself holds no argument, so only a call that is still stored can say what it is for.
    for: seen[0]?.call.assessment?.charges?.find(({ share }) => share?.total === id)?.for,
    calls: seen.map(callView),
  };
}

async function totalView(
  session: Session,
  viewer: Viewer,
  { id, name, data }: TotalRow,
  now: number,
): Promise<BudgetTotal> {
  return { id, name, max: 0, ...JSON.parse(data), ...(await useOf(session, viewer, id, now)) };
}

/** Brings the budgets on an open call's card up to date, with the calls that use them. */
export async function addBudgetUse(session: Session, viewer: Viewer, card: CallCard, call: CallState): Promise<void> {
  if (!card.budgets) return;
  const now = await clockOf(session);
  for (const [index, budget] of card.budgets.entries()) {
    const total = call.assessment?.charges?.[index]?.share?.total;
    if (total) Object.assign(budget, await useOf(session, viewer, total, now, call.id), { for: budget.for });
  }
}

/** An admin sees every total. Anybody else sees those among the newest in which they see a recent call. */
export async function listBudgets(
  store: Store,
  viewer: Viewer,
  query: { name?: string; idPrefix?: string; limit?: number },
): Promise<BudgetTotal[]> {
  const now = await clockOf(store);
  const totals: BudgetTotal[] = [];
  for (const row of await findTotals(store, { ...query, now, limit: query.limit ?? DEFAULT_LIMIT })) {
    const total = await totalView(store, viewer, row, now);
    if (total.used > 0 && (seesEveryTotal(viewer) || total.calls?.length)) totals.push(total);
  }
  return totals;
}

/** A call that is waiting loses its share too, and is weighed again when it starts. */
export async function resetBudget(
  store: Store,
  viewer: Viewer,
  target: string | { name: string; for?: string },
  { actor, reason }: { actor: Actor; reason?: string },
): Promise<BudgetTotal> {
  if (!actor.admin || actor.automatic) throw new HoldpointError("forbidden", "Only an admin can reset a budget.");
  const id =
    typeof target === "string" ? target : totalId(store, target.name, target.for === undefined ? [] : [target.for]);
  // A write may be run again after it was kept, and then finds the total gone.
  let reset: BudgetTotal | undefined;
  return store.write(async (tx) => {
    const row = await lockTotal(tx, id);
    const total = row && (await totalView(tx, viewer, row, tx.now));
    if (reset && !total) return reset;
    if (!total?.used) throw new HoldpointError("not_found", "Nothing is used of such a total. See: holdpoint budgets");
    await deleteTotal(tx, id);
    const event = { budget: total.name, total: id, used: total.used, by: actor.label, reason };
    await appendEvent(tx, { owner: "", thread: "" }, { type: "budget.reset", ...event });
    reset = total;
    return total;
  });
}
