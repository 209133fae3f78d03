import { isJsonObject, type JsonObject } from "../core/json.js";
import { LEVELS, MODES } from "../core/policy.js";
import { EFFECTS, RISKS } from "../core/tool.js";
import { choiceOf, type Field, fieldsOf, itemsOf, lineOf, refuse, textOf } from "./field.js";
import { durationOf } from "./parse-rule.js";
import type { EarlierCall, PolicyTest, TrialCall, TrialRun, TrialScene } from "./policy.js";

const CALL_KEYS = ["tool", "args", "effect", "risk", "facts"] as const;
export const RUN_KEYS = ["owner", "thread", "agent", "permissions"] as const;
export const EARLIER_KEYS = [...CALL_KEYS, "run", "result", "failed", "ago", "times"] as const;
export const TEST_KEYS = [...CALL_KEYS, "run", "user", "after", "mode", "expect", "approvers"] as const;

/** Tests run whenever the policy is loaded. */
const MAX_EARLIER_CALLS = 1000;

type Fields<Keys extends readonly string[]> = Partial<Record<Keys[number], Field>>;

function mapOf(field: Field | undefined, example: string): JsonObject {
  if (!field || field.value === null) return {};
  return isJsonObject(field.value)
    ? field.value
    : refuse(field, `${field.path.at(-1)} must be a map, as in ${example}`);
}

function callOf(tool: Field, { args, effect, risk, facts }: Fields<typeof CALL_KEYS>): TrialCall {
  return {
    tool: textOf(tool),
    args: mapOf(args, "{ command: ls }"),
    effect: effect && choiceOf(effect, EFFECTS),
    risk: risk ? choiceOf(risk, RISKS) : "medium",
    facts: facts?.value as TrialCall["facts"],
  };
}

function parseRun(field: Field): TrialRun {
  const { permissions, ...names } = fieldsOf(field, RUN_KEYS);
  return {
    ...Object.fromEntries(Object.entries(names).map(([key, name]) => [key, textOf(name)])),
    ...(permissions && { permissions: mapOf(permissions, "{ refunds: true }") }),
  };
}

function parseEarlier(field: Field): EarlierCall {
  const example = "an earlier call needs a tool, as in { tool: refund, args: { amount: 5 } }";
  if (!isJsonObject(field.value)) refuse(field, example);
  const { tool, run, result, failed, ago, times, ...fields } = fieldsOf(field, EARLIER_KEYS);
  if (!tool) refuse(field, example);
  if (failed && typeof failed.value !== "boolean") refuse(failed, "failed must be true or false");
  if (times && !(Number.isInteger(times.value) && Number(times.value) >= 1))
    refuse(times, "times must be a whole number, 1 or more");
  return {
    ...callOf(tool, fields),
    run: run && parseRun(run),
    result: result?.value as EarlierCall["result"],
    failed: failed?.value === true,
    agoMs: ago && durationOf(ago),
    times: Number(times?.value ?? 1),
  };
}

/** Who makes the call that is tried, and what they did before. */
export function parseScene({ run, user, after }: Fields<["run", "user", "after"]>): TrialScene {
  const items = itemsOf(after);
  const earlier = items.map(parseEarlier);
  if (after && earlier.reduce((sum, { times }) => sum + times, 0) > MAX_EARLIER_CALLS)
    refuse(after, `after can hold at most ${MAX_EARLIER_CALLS} calls, counting their times`);
  const early = earlier.findIndex(({ agoMs = 0 }, index) => index > 0 && agoMs > (earlier[index - 1]?.agoMs ?? 0));
  if (early > 0) refuse(items[early] as Field, "this call is longer ago than the one before it. List the oldest first");
  return { run: run && parseRun(run), user: user && itemsOf(user).map(textOf), after: after && earlier };
}

export function parseTest(field: Field): PolicyTest {
  const fields = fieldsOf(field, TEST_KEYS);
  const { tool, expect, mode, approvers } = fields;
  if (!tool || !expect)
    return refuse(field, "a test needs tool and expect, as in { tool: Bash, args: { command: ls }, expect: allow }");
  const level = choiceOf(expect, LEVELS);
  if (approvers && level !== "ask" && level !== "require")
    refuse(approvers, `approvers cannot go with expect: ${level}, which asks nobody`);
  return {
    ...callOf(tool, fields),
    ...parseScene(fields),
    expect: level,
    approvers: approvers && itemsOf(approvers).map(textOf),
    mode: mode && choiceOf(mode, MODES),
    line: lineOf(field),
  };
}
