// Holds what really happened, as the journals have it, against what Holdpoint said and stored.
import { entries } from "../journal.mjs";
import { ALLOWED, answerOf, journals, roundOf } from "./plan.mjs";
import { tallyBudgets } from "./tally-budgets.mjs";

const ENDED = /^call\.(succeeded|failed|unknown|blocked|denied|expired|cancelled)$/;
const MOVED = /^call\.(submitted|ready|held|reviewing|waiting|running)$/;

function group(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), groups.get(keyOf(item))?.concat([item]) ?? [item]);
  return groups;
}

function repeatedEffects(seed, effects) {
  // Without ids, a call whose result was delivered is a new call the next time, with an approval of its own.
  const intent = ({ round, slot, call }) => (roundOf(seed, round).key ? `${round} ${slot}` : call);
  // An idempotent tool may be run again, but only under the same idempotency key.
  const times = (each) => (each[0].tool === "put" ? new Set(each.map(({ call }) => call)).size : each.length);
  return [...group(effects, intent).values()].filter((each) => times(each) > 1);
}

function unapprovedEffects(seed, effects, decisions, sent) {
  const wasSent = new Set(sent.map(({ request, by }) => `${request} ${by}`));
  const approvals = new Map(decisions.flatMap((event) => event.approved.map((call) => [call, event])));
  return effects.filter((effect) => {
    if (ALLOWED.includes(effect.tool) && !approvals.has(effect.call)) return effect.amount !== 100;
    const { request, by } = approvals.get(effect.call) ?? {};
    const { decision, args = { amount: 100 } } = answerOf(seed, by, effect);
    return !wasSent.has(`${request} ${by}`) || decision !== "approve" || args.amount !== effect.amount;
  });
}

function untrueResults(seed, effects, reports) {
  const happened = new Set(effects.map(({ call }) => call));
  const isUntrue = ({ id, status }) =>
    status === "succeeded" ? !happened.has(id) : ["denied", "blocked"].includes(status) && happened.has(id);
  return [...group(reports, ({ round }) => round)].filter(([round, each]) => {
    const { key, calls } = roundOf(seed, round);
    const differ = key && new Set(each.map(({ results }) => JSON.stringify(results))).size > 1;
    return differ || each.some(({ results }) => results.length !== calls.length || results.some(isUntrue));
  });
}

/** `faults` are lists of what went wrong, and must all be empty. */
export function tally({ seed, folder, events, followed, reports, trail, stored }) {
  const { effects, sent, acknowledged } = Object.fromEntries(
    Object.entries(journals(folder)).map(([name, file]) => [name, entries(file)]),
  );
  const ofType = (type) => events.filter((event) => event.type === type);
  const decisions = ofType("request.decided");
  const winners = group(decisions, ({ request }) => request);
  const moves = events.filter(({ type }) => ENDED.test(type) || MOVED.test(type));
  const lastMoves = new Map(moves.map((event) => [event.call, event]));
  const seen = new Set(followed);
  const budgets = tallyBudgets(events, stored);
  return {
    faults: {
      "effects twice": repeatedEffects(seed, effects),
      "unapproved effects": unapprovedEffects(seed, effects, decisions, sent),
      "acknowledged decisions lost": acknowledged.filter(
        ({ request, by }) => String(winners.get(request)?.map((event) => event.by)) !== by,
      ),
      "calls without an ending": [...lastMoves.values()].filter(({ type }) => !ENDED.test(type)),
      "untrue or differing results": untrueResults(seed, effects, reports),
      "events that a cursor skipped": events.filter(({ cursor }) => !seen.has(cursor)),
      "faults in the audit trail's chain": trail.fault ? [trail.fault] : [],
      ...budgets.faults,
    },
    counts: {
      calls: lastMoves.size,
      effects: effects.length,
      decisions: decisions.length,
      "events verified": trail.events,
      "checkpoints matched": trail.checkpoints,
      "decisions raced": [...group(sent, ({ request }) => request).values()].filter(
        (each) => new Set(each.map(({ by }) => by)).size > 1,
      ).length,
      "leases lost": events.filter(({ reason }) => reason?.includes("stopped responding")).length,
      "late results": ofType("call.late_result").length,
      "run again by an operator":
        ofType("call.ready").filter(({ by, call }) => by && lastMoves.has(call)).length -
        decisions.flatMap(({ approved }) => approved).length,
      ...budgets.counts,
    },
  };
}
