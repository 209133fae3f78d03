import { isJsonObject } from "../core/json.js";
import { isName, NAME_RULE } from "../core/names.js";
import type { Compile, Formula } from "./condition.js";
import { choiceOf, type Field, fieldsOf, itemsOf, refuse, textOf, within } from "./field.js";
import { inEveryHost } from "./mcp-names.js";
import { ASKING_KEYS, durationOf, RULE_KEYS, ruleOf } from "./parse-rule.js";
import type { Budget } from "./policy.js";

export const BUDGET_KEYS = ["name", "max", "sum", "by", "per", "over", ...RULE_KEYS] as const;

function parseBudget(field: Field, compile: Compile | undefined): Budget {
  if (!isJsonObject(field.value)) refuse(field, "a budget is a map, as in { name: mail, tool: send_email, max: 20 }");
  const { name, max, sum, by, per, over, ...selector } = fieldsOf(field, BUDGET_KEYS);
  if (!name) refuse(field, "this budget has no name. Its totals are kept under it, so give it one");
  if (!isName(textOf(name))) refuse(name, `name must be ${NAME_RULE}`);
  if (!max) refuse(field, "this budget has no max");
  if (typeof max.value !== "number" || !Number.isFinite(max.value) || max.value < 0)
    refuse(max, `max must be a number, 0 or more${typeof max.value === "string" ? ", without quotes or a unit" : ""}`);
  if (by && itemsOf(by).length === 0) refuse(by, "by is empty. Fill it in or remove it");
  const level = over ? choiceOf(over, ["require", "deny"] as const) : "require";
  const forPeople = ASKING_KEYS.map((key) => selector[key]).find(Boolean);
  if (level === "deny" && forPeople)
    refuse(forPeople, `${forPeople.path.at(-1)} cannot go with over: deny, which asks nobody`);

  const formula = (each: Field): Formula => within(each, () => (compile as Compile)(textOf(each)));
  const rule = ruleOf(field, selector, level, compile, `budget: ${textOf(name)}`);
  return {
    name: textOf(name),
    rule,
    selectors: inEveryHost(rule),
    max: max.value,
    sum: sum && formula(sum),
    by: itemsOf(by).map(formula),
    perMs: per && durationOf(per),
  };
}

export function parseBudgets(field: Field | undefined, compile: Compile | undefined): Budget[] {
  const budgets: Budget[] = [];
  for (const item of itemsOf(field)) {
    const budget = parseBudget(item, compile);
    if (budgets.some(({ name }) => name === budget.name))
      refuse(item, `two budgets are named "${budget.name}". Rename one`);
    budgets.push(budget);
  }
  return budgets;
}
