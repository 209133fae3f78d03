// A call's shares of its budgets. One that fits takes its share when it is submitted, so that no other can have it
// while this one waits; one that is over takes it when a person approves. The window starts again when the call does.
import { type Charge, toMillionths, weighed, whyOver, withOverruns } from "../../policy/budgets.js";
import type { TotalChange } from "../../store/rows.js";
import type { Draft, TotalFacts } from "./draft.js";
import { type Assessment, type CallState, endingOf } from "./state.js";

/** The window of a budget without `per`. It is finite, so that sorting shares by expiry sorts them by use. */
const FOR_EVER_MS = 2 ** 50;

function factsOf({ facts }: Draft, total: string): TotalFacts {
  const found = facts.totals?.get(total);
  if (!found) throw new Error(`The total ${total} was not loaded.`);
  return found;
}

/** What calls other than this one use of a total, counting what this step has done so far. */
function usedByOthers(draft: Draft, call: CallState, total: string): bigint {
  const { used, shares } = factsOf(draft, total);
  const changed = draft.effects.totals?.get(total)?.shares.filter((share) => share.call !== call.id) ?? [];
  return changed.reduce(
    (sum, share) => sum + BigInt(share.amount ?? 0) - (shares.get(share.call) ?? 0n),
    used - (shares.get(call.id) ?? 0n),
  );
}

/** The call still holds this very share, under the same limit. Calls that people have approved since cannot take it. */
function isReserved(draft: Draft, call: CallState, { share, max, finding }: Charge): boolean {
  if (!share || factsOf(draft, share.total).shares.get(call.id) !== BigInt(share.amount)) return false;
  return (call.assessment?.charges ?? []).some(
    (held) =>
      held.share?.total === share.total &&
      held.max === max &&
      held.finding.level === finding.level &&
      held.over === false,
  );
}

function overBudgetNote(draft: Draft, charge: Charge): string {
  const total = charge.share?.total ?? "";
  const isSibling = draft.effects.totals?.get(total)?.shares.some(({ amount }) => amount !== null);
  const earlier = isSibling
    ? "An earlier call in this turn counts against it."
    : draft.facts.totals?.get(total)?.earlier;
  // A denial's own reason has said why.
  const why = charge.finding.level === "deny" ? "" : ` ${whyOver(charge)}`;
  return `It is over the budget "${charge.name}".${why}${earlier ? ` ${earlier}` : ""}`;
}

/** The assessment, with the verdict of each budget that the call would go past. Nothing is taken. */
export function applyBudgets(draft: Draft, call: CallState, assessment: Assessment): Assessment {
  if (!assessment.charges) return assessment;
  const charges = assessment.charges.map((given) => {
    const charge = weighed(given, (total) => usedByOthers(draft, call, total));
    return isReserved(draft, call, charge) ? { ...charge, over: false } : charge;
  });
  const notes = charges.filter(({ over }) => over).map((charge) => overBudgetNote(draft, charge));
  const budgetNote = [...new Set(notes)].join("\n") || undefined;
  return { ...assessment, charges, budgetNote, verdict: withOverruns(assessment.verdict, charges) };
}

function changeOf({ effects }: Draft, id: string, name: string): TotalChange {
  effects.totals ??= new Map();
  const change = effects.totals.get(id) ?? { id, name, data: null, atMost: null, held: [], shares: [] };
  effects.totals.set(id, change);
  return change;
}

function setShare(change: TotalChange, share: TotalChange["shares"][number]): void {
  change.shares = [...change.shares.filter(({ call }) => call !== share.call), share];
}

/** Has the commit check what made the charge fit: that the room is still there, or else its reservation. */
function requireRoom(draft: Draft, call: CallState, charge: Charge): void {
  const { name, max, share } = charge;
  if (!share) return;
  const { used, shares } = factsOf(draft, share.total);
  const change = changeOf(draft, share.total, name);
  const room = toMillionths(max) - usedByOthers(draft, call, share.total) - BigInt(share.amount);
  const reserved = isReserved(draft, call, charge);
  if (!reserved && (change.atMost === null || used + room < BigInt(change.atMost))) change.atMost = String(used + room);
  // The sums above took these shares out of the total, which is only right if they are still in it.
  change.held = [...new Set([...change.held, call.id, ...change.shares.map((each) => each.call)])].filter((id) =>
    shares.has(id),
  );
}

function setShares(draft: Draft, call: CallState, charges: Charge[]): void {
  const [amounts, windows] = [new Map<string, bigint>(), new Map<string, number>()];
  for (const { name, max, perMs, share } of charges) {
    if (!share) continue;
    // Two runs of one chain may each have a budget of this name, and so share its total.
    const { total } = share;
    if (BigInt(share.amount) >= (amounts.get(total) ?? 0n)) amounts.set(total, BigInt(share.amount));
    windows.set(total, Math.max(perMs ?? FOR_EVER_MS, windows.get(total) ?? 0));
    const change = changeOf(draft, total, name);
    change.data = JSON.stringify({ max, perMs });
    setShare(change, {
      call: call.id,
      amount: String(amounts.get(total)),
      expires_at: draft.now + (windows.get(total) as number),
    });
    call.shares = { ...call.shares, [total]: name };
  }
}

export function releaseShares(draft: Draft, call: CallState): void {
  for (const [total, name] of Object.entries(call.shares ?? {}))
    setShare(changeOf(draft, total, name), { call: call.id, amount: null, expires_at: 0 });
  call.shares = undefined;
}

/**
 * Replaces the call's shares with those of an assessment from `applyBudgets` that fit, and with `approved`, the others too. Call it
 * before the call is given that assessment.
 */
export function takeShares(
  draft: Draft,
  call: CallState,
  { charges = [] }: Assessment,
  { approved = false } = {},
): void {
  if (charges.length === 0 && !call.shares) return;
  for (const charge of charges) if (!charge.over) requireRoom(draft, call, charge);
  // An attempt that may have happened keeps what it took.
  if (call.attempts.length === 0) releaseShares(draft, call);
  setShares(draft, call, approved ? charges : charges.filter(({ over }) => !over));
}

/** Takes the shares that did not fit, since people have approved the call over its budget. */
export function takeApprovedShares(draft: Draft, call: CallState): void {
  setShares(draft, call, call.assessment?.charges?.filter(({ over }) => over) ?? []);
}

/** The call may have run without a standing claim: a late success was reported, or its host's own prompt may have allowed it. */
function mayHaveRunUnclaimed(call: CallState): boolean {
  return call.lateEnding !== undefined || call.promptAnswered === true || endingOf(call)?.cause === "prompted";
}

/** Whether the call has ended, and is known to have had no effect. */
export function hadNoEffect(call: CallState): boolean {
  const cause = endingOf(call)?.cause;
  if (cause === "threw") {
    // A coding agent reports any exit code but 0 as a failure, and `git push && false` has pushed.
    const ranCommands = call.assessment?.footprint?.parts.some(({ kind }) => kind === "command");
    return !ranCommands && !call.lateEnding && call.attempts.every(({ settled }) => settled);
  }
  if (!cause || mayHaveRunUnclaimed(call)) return false;
  return cause === "absent" || call.attempts.length === 0;
}

/** After every step: a call that had no effect gives its shares back, and takes them again if it proves to have had one. */
export function reconcileShares(draft: Draft, before: CallState[]): void {
  for (const [index, call] of draft.round.calls.entries()) {
    const earlier = before[index];
    // A call that was over its budget has no share yet when a prompt approves it.
    const lacksShares = !call.shares || call.attempts.length === 0;
    if (call.shares && hadNoEffect(call)) releaseShares(draft, call);
    else if (lacksShares && mayHaveRunUnclaimed(call) && !(earlier && mayHaveRunUnclaimed(earlier)))
      setShares(draft, call, call.assessment?.charges ?? []);
  }
}
