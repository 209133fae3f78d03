// What a call costs under each budget, and what being over does to its verdict. The ledger stores the totals.

import type { CardBudget } from "../core/budget.js";
import { isJsonObject, type Json } from "../core/json.js";
import { type Finding, LEVELS, type Verdict } from "../core/policy.js";
import { describeLimit } from "../wording/budgets.js";
import type { JudgedCall } from "./judged-call.js";
import type { Layer } from "./layers.js";
import type { Budget } from "./policy.js";
import type { Rule } from "./rule.js";
import { asEachRun, mightSelect } from "./selection.js";

/** One call's cost under one budget. Plain data, which is stored with the call. */
export interface Charge extends Pick<Rule, "requirement" | "expiresInMs" | "remindMs"> {
  name: string;
  max: number;
  perMs?: number;
  /** Applies if the call is over. */
  finding: Finding;
  /** The id of the total, and the amount in millionths. Absent where `sum` or `by` could not be evaluated. */
  share?: { total: string; amount: string };
  /** The value of `by`. Absent for a tool with secrets, from which it might be made. */
  for?: string;
  /** Once it has been weighed: what other calls had used of the total, and whether this one goes past `max`. */
  used?: number;
  over?: boolean;
}

/** Gives a total's id. `ownPolicy` is false for a budget that a run brought along. */
export type NameTotal = (name: string, by: string[], ownPolicy: boolean) => string;

const MILLION = 1_000_000n;
const MAX_LABEL_CHARACTERS = 200;

/** Totals are whole millionths, so that 0.1 + 0.2 is 0.3 however many shares come and go. */
export function toMillionths(amount: number): bigint {
  if (Number.isInteger(amount)) return BigInt(amount) * MILLION;
  return BigInt(amount.toFixed(6).replace(".", "")) || 1n;
}

export function fromMillionths(amount: bigint | string): number {
  return Number(`${amount}e-6`);
}

/** A value of `by` as texts, since a model that writes 17 and then "17" means one order. Undefined for null. */
function textsOf(value: Json | undefined): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "object") return [String(value).toWellFormed()];
  const items = isJsonObject(value)
    ? Object.entries(value)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .flat()
    : value;
  return items.flatMap((item) => textsOf(item) ?? "null");
}

function chargeOf(budget: Budget, { policy }: Layer, call: JudgedCall, totalOf: (by: string[]) => string): Charge {
  const { name, max, perMs, rule } = budget;
  const file = policy?.source.file;
  const finding = { level: rule.level, rule: rule.label, reason: rule.reason, ...(file && { file, line: rule.line }) };
  const { requirement, expiresInMs, remindMs } = rule;
  const charge = { name, max, perMs, finding, requirement, expiresInMs, remindMs };
  const amount = budget.sum ? budget.sum(call) : 1;
  const values = budget.by.map((formula) => textsOf(formula(call)));
  if (typeof amount !== "number" || amount < 0 || values.includes(undefined)) return charge;
  const by = values.flat() as string[];
  const isShown = by.length > 0 && call.tool.secrets.length === 0;
  return {
    ...charge,
    share: { total: totalOf(by), amount: String(toMillionths(amount)) },
    for: isShown ? by.join(", ").slice(0, MAX_LABEL_CHARACTERS).toWellFormed() : undefined,
  };
}

/** Merges the charges of one budget on one total into the largest. Two budgets with one name both keep their limits. */
export function distinctCharges(charges: Charge[]): Charge[] {
  const amountOf = ({ share }: Charge): bigint => BigInt(share?.amount ?? 0);
  const largest = new Map<string, Charge>();
  for (const charge of charges) {
    const key = JSON.stringify([charge.share?.total, charge.max, charge.perMs, charge.finding, charge.requirement]);
    if (amountOf(charge) >= amountOf(largest.get(key) ?? charge)) largest.set(key, charge);
  }
  return [...largest.values()];
}

/** Undefined where no budget selects the call. */
export function chargesOf(layers: Layer[], call: JudgedCall, nameTotal: NameTotal): Charge[] | undefined {
  const charges: Charge[] = [];
  for (const [depth, layer] of layers.entries()) {
    for (const budget of layer.policy?.budgets ?? []) {
      const selected = asEachRun(layer, call).filter((each) => mightSelect(budget.selectors, layer, each));
      for (const each of selected)
        charges.push(chargeOf(budget, layer, each, (by) => nameTotal(budget.name, by, depth === 0)));
    }
  }
  return charges.length > 0 ? distinctCharges(charges) : undefined;
}

/** The charge, given what other calls have used of its total. */
export function weighed(charge: Charge, usedOf: (total: string) => bigint): Charge {
  if (!charge.share) return { ...charge, over: true };
  const used = usedOf(charge.share.total);
  return { ...charge, used: fromMillionths(used), over: used + BigInt(charge.share.amount) > toMillionths(charge.max) };
}

/** The budget as it stood when the call was last checked against it. */
export function cardBudgetOf({ name, max, perMs, share, used = 0, over = false, ...charge }: Charge): CardBudget {
  return { name, max, perMs, used, over, for: charge.for, amount: share && fromMillionths(share.amount) };
}

/** For the model. It leaves out how much is used, since that may include other owners' calls. */
export function whyOver(charge: Charge): string {
  return charge.share
    ? `It would go past the limit of ${describeLimit(charge)}.`
    : "Its sum or by could not be evaluated for this call, or the sum is negative, which counts as over.";
}

/** The verdict, made as strict as each budget that the call is over. */
export function withOverruns(verdict: Verdict, charges: Charge[]): Verdict {
  const over = charges.filter((charge) => charge.over);
  if (over.length === 0) return verdict;
  const added = over.map((each) => ({
    ...each.finding,
    reason: `${whyOver(each)} ${each.finding.reason ?? ""}`.trim(),
  }));
  const findings = [...verdict.findings, ...added].sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
  const shortest = (key: "expiresInMs" | "remindMs"): number | undefined => {
    const times = [verdict, ...over].flatMap((each) => each[key] ?? []);
    return times.length > 0 ? Math.min(...times) : undefined;
  };
  return {
    ...verdict,
    level: findings[0]?.level ?? verdict.level,
    findings,
    requirements: [...verdict.requirements, ...over.flatMap(({ requirement }) => requirement ?? [])],
    expiresInMs: shortest("expiresInMs"),
    remindMs: shortest("remindMs"),
  };
}
