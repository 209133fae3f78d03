import { isJsonObject } from "../core/json.js";
import { withoutChannel } from "../core/person.js";
import type { Level, Requirement } from "../core/policy.js";
import { EFFECTS, RISKS } from "../core/tool.js";
import { parseDuration } from "../text/duration.js";
import { visible } from "../text/visible.js";
import { asCondition, type Compile } from "./condition.js";
import { choiceOf, type Field, fieldsOf, itemsOf, lineOf, refuse, textOf, within } from "./field.js";
import { parsePathRules } from "./path-rule.js";
import { parseRuleText, parseToolName, type Rule, ruleRoot, type Target } from "./rule.js";

export const SELECTORS = ["rule", "tool", "effect", "risk", "when"] as const;
/** These mean something only where a person is asked. */
export const ASKING_KEYS = ["expiresIn", "remind", "approvers", "quorum", "notOwner", "escalate"] as const;
export const RULE_KEYS = [...SELECTORS, "except", "reason", ...ASKING_KEYS] as const;

export type RuleFields = Partial<Record<(typeof RULE_KEYS)[number], Field>>;

export function parseRule(field: Field, level: Level, compile: Compile | undefined): Rule {
  return ruleOf(field, isJsonObject(field.value) ? fieldsOf(field, RULE_KEYS) : { rule: field }, level, compile);
}

/** Budgets and sources select calls as a rule of this level does, and have a `title` of their own in its place. */
export function ruleOf(
  field: Field,
  fields: RuleFields,
  level: Level,
  compile: Compile | undefined,
  title?: string,
): Rule {
  const { rule, tool, effect, risk, when, reason } = fields;
  const selectors = SELECTORS.flatMap((key) => (fields[key] ? [describe(key, fields[key])] : []));
  if (selectors.length === 0)
    refuse(field, `this rule does not say what it is about. Give it one of: ${SELECTORS.join(", ")}`);
  const exceptions = itemsOf(fields.except);
  if (exceptions.length > 0) selectors.push(`except ${exceptions.map(textOf).join(", ")}`);
  const label = title ?? `${level}: ${selectors.join(" ")}`;
  const about = rule ? within(rule, () => parseRuleText(textOf(rule), level, field.source)) : {};
  if (tool && about.tools) refuse(tool, "rule and tool both name a tool. Keep one");
  if (effect && about.target)
    refuse(effect, "effect is about a whole tool, and this rule is about a part of a call. Write two rules");
  return {
    level,
    label,
    line: lineOf(field),
    target: withExceptions(about.target, exceptions, level),
    tools: tool ? itemsOf(tool).map((name) => within(name, () => parseToolName(textOf(name)))) : about.tools,
    effect: effect && choiceOf(effect, EFFECTS),
    risk: risk && choiceOf(risk, RISKS),
    when: when && compile && asCondition(within(when, () => compile(conditionOf(when)))),
    reason: reason && textOf(reason),
    expiresInMs: fields.expiresIn && deadlineOf(fields.expiresIn, level),
    remindMs: fields.remind && reminderOf(fields.remind, fields, level),
    requirement: requirementOf(fields, level, label),
  };
}

function withExceptions(target: Target | undefined, exceptions: Field[], level: Level): Target | undefined {
  if (!exceptions[0]) return target;
  if (!target || !("paths" in target)) return refuse(exceptions[0], "except only works with Read(…) and Write(…)");
  const except = exceptions.flatMap((field) => {
    const text = textOf(field);
    const path = /^(?:Read|Write)\((.+)\)$/s.exec(text)?.[1] ?? text;
    return within(field, () =>
      parsePathRules(path, ruleRoot(field.source), target.kind === "Write", level === "allow"),
    );
  });
  return { ...target, except };
}

function conditionOf(field: Field): string {
  return typeof field.value === "boolean" ? String(field.value) : textOf(field);
}

function describe(key: string, field: Field): string {
  if (key === "rule") return textOf(field);
  if (key === "tool")
    return itemsOf(field).map(textOf).join(", ") || refuse(field, "tool is empty. Name one, or remove it");
  return `${key} ${key === "when" ? conditionOf(field).replace(/\s+/g, " ") : textOf(field)}`;
}

function deadlineOf(field: Field, level: Level): number {
  if (level !== "ask" && level !== "require")
    refuse(field, "expiresIn is a deadline for an answer. Use it under ask or require");
  return durationOf(field);
}

function beforeExpiry(field: Field, { expiresIn }: RuleFields): number {
  const ms = durationOf(field);
  if (expiresIn && ms >= durationOf(expiresIn))
    refuse(field, `the request expires after ${textOf(expiresIn)}, so ${textOf(field)} never comes. Make it shorter`);
  return ms;
}

function reminderOf(field: Field, fields: RuleFields, level: Level): number {
  if (level !== "ask" && level !== "require")
    refuse(field, "remind is for a request that waits. Use it under ask or require");
  return beforeExpiry(field, fields);
}

function escalationOf(field: Field, fields: RuleFields): Requirement["escalate"] {
  const { after, to } = isJsonObject(field.value)
    ? fieldsOf(field, ["after", "to"])
    : { after: undefined, to: undefined };
  const names = itemsOf(to).map(approverOf);
  if (!after || names.length === 0) refuse(field, "escalate needs after and to, as in { after: 1h, to: [cfo] }");
  return { afterMs: beforeExpiry(after, fields), to: names };
}

/** Refuses only what no person or group could be called. A host's groups may hold a colon, or be an LDAP name. */
function approverOf(field: Field): string {
  const name = textOf(field);
  if (name !== visible(name)) refuse(field, `"${visible(name)}" has a hidden character, so it names nobody. Remove it`);
  if (name !== withoutChannel(name))
    refuse(field, `"${name}" names nobody, since a person is the same in every channel. Write ${withoutChannel(name)}`);
  if (name.includes(",") && !name.includes("="))
    refuse(field, `"${name}" is read as one name, which nobody has. Write a list: [${name}]`);
  return name;
}

function requirementOf(fields: RuleFields, level: Level, rule: string): Requirement | undefined {
  const { approvers, quorum, notOwner, escalate } = fields;
  const misplaced = level === "require" ? undefined : (approvers ?? quorum ?? notOwner ?? escalate);
  if (misplaced) refuse(misplaced, `${misplaced.path.at(-1)} only works under require. Move the rule there`);
  if (level !== "require") return undefined;
  if (quorum && !(Number.isInteger(quorum.value) && Number(quorum.value) >= 1))
    refuse(
      quorum,
      `quorum must be a whole number, 1 or more${typeof quorum.value === "string" ? ", without quotes" : ""}`,
    );
  if (notOwner && typeof notOwner.value !== "boolean") refuse(notOwner, "notOwner must be true or false");
  const names = itemsOf(approvers).map(approverOf);
  if (approvers && names.length === 0)
    refuse(approvers, "approvers is empty, so nobody could approve. Name someone, or remove it");
  return {
    rule,
    ...(approvers && { approvers: names }),
    quorum: Number(quorum?.value ?? 1),
    notOwner: notOwner?.value === true,
    ...(escalate && { escalate: escalationOf(escalate, fields) }),
  };
}

export function durationOf(field: Field): number {
  return (
    (typeof field.value === "string" && parseDuration(field.value)) ||
    refuse(field, `${field.path.at(-1)} needs a duration with its unit, such as 30m or 4h`)
  );
}
