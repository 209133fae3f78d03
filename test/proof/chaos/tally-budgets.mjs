// Holds the budgets and pauses of a run against its audit trail, which is in the order of the commits.
import { BUDGETS } from "./plan.mjs";

/** By id, each call with the place in the trail from which it surely held its shares, and whether it keeps them. */
function callsIn(events) {
  const calls = new Map();
  for (const [place, event] of events.entries()) {
    const { type, call: id, tool, args } = event;
    if (type === "call.submitted") calls.set(id, { id, tool, args, from: place });
    const call = calls.get(id);
    if (type === "call.waiting") Object.assign(call, { asked: true, from: call.started ? call.from : Infinity });
    if (type === "call.ready") call.from = Math.min(call.from, place);
    if (type === "call.edited") call.args = event.after;
    if (type === "call.running") call.started = true;
    if (type === "call.failed") call.failed = true;
    if (type === "call.late_result" && event.cause === "returned") call.provedLate = true;
  }
  return [...calls.values()].map((call) => ({ ...call, counts: call.started && (!call.failed || call.provedLate) }));
}

/** The calls that ran unasked although those before them had used the budget up. */
function overruns(calls) {
  return BUDGETS.flatMap(({ tool: tools, sum, max }) => {
    const accounts = new Map();
    for (const call of calls.filter(({ tool, started }) => started && tools.includes(tool)))
      accounts.set(call.args.account, [...(accounts.get(call.args.account) ?? []), call]);
    const usedWith = (call) =>
      accounts
        .get(call.args.account)
        .filter((other) => other === call || (other.from < call.from && !other.failed))
        .reduce((used, { args }) => used + (sum ? args.amount : 1), 0);
    return [...accounts.values()].flat().filter((call) => !call.asked && usedWith(call) > max);
  });
}

function wrongShares(calls, { shares, totals }) {
  const stored = new Map(shares.map(({ call_id, name, amount }) => [`${name} ${call_id}`, Number(amount) / 1e6]));
  const expected = new Map(
    BUDGETS.flatMap(({ name, tool: tools, sum }) =>
      calls
        .filter(({ tool, counts }) => counts && tools.includes(tool))
        .map(({ id, args }) => [`${name} ${id}`, sum ? args.amount : 1]),
    ),
  );
  const unexplained = new Map(totals.map(({ id, used }) => [id, Number(used)]));
  for (const { total, amount } of shares) unexplained.set(total, unexplained.get(total) - Number(amount));
  return {
    lost: [...expected].filter(([key, amount]) => stored.get(key) !== amount),
    leaked: [
      ...[...stored].filter(([key]) => !expected.has(key)),
      ...[...unexplained].filter(([, rest]) => rest !== 0),
    ],
  };
}

function startedWhilePaused(events) {
  let paused = false;
  return events.filter(({ type }) => {
    if (type === "pause.started" || type === "pause.ended") paused = type === "pause.started";
    return paused && type === "call.running";
  });
}

export async function storedBudgets(store) {
  const rows = async (sql) => (await store.select(sql)).rows;
  return {
    shares: await rows("SELECT total, name, call_id, amount FROM budget_shares JOIN budget_totals ON id = total"),
    totals: await rows("SELECT id, used FROM budget_totals"),
  };
}

export function tallyBudgets(events, stored) {
  const calls = callsIn(events);
  const { lost, leaked } = wrongShares(calls, stored);
  return {
    faults: {
      "budgets exceeded without a person": overruns(calls),
      "shares lost": lost,
      "shares leaked": leaked,
      "calls started during a pause": startedWhilePaused(events),
    },
    counts: {
      "shares kept": stored.shares.length,
      "calls over a budget": events.filter(({ verdict }) => verdict?.rule.startsWith("budget: ")).length,
      "rounds that met a pause": events.filter(({ type }) => type === "round.paused").length,
    },
  };
}
