// `policy check --jsonl`: a call on each line in, and its verdict on each line out.
import { describeError } from "../../core/errors.js";
import { isJsonObject, type JsonObject, ownValue } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { Mode } from "../../core/policy.js";
import { EFFECTS, RISKS } from "../../core/tool.js";
import { entriesOf } from "../../policy/field.js";
import { parseScene } from "../../policy/parse-test.js";
import type { Policy, PolicyTest, TrialScene } from "../../policy/policy.js";
import { type Machine, tryCall } from "../../policy/run-tests.js";
import { toPlainJson } from "../../schema/plain-json.js";
import { inertJson } from "../../text/visible.js";
import { print } from "../print.js";
import { verdictData } from "./explain.js";

type Call = Omit<PolicyTest, "expect">;

export const DEFAULTS = { risk: "medium" } as const;

/** A gate blocks other arguments before any rule sees them. */
export function withinLimits(args: JsonObject): JsonObject {
  return toPlainJson(args, DEFAULT_LIMITS) as JsonObject;
}

/** `run`, `user` and `after`, as a policy's test gives them. */
function sceneOf(line: JsonObject): TrialScene {
  const document = { value: line, lineOf: () => undefined };
  return parseScene(Object.fromEntries(entriesOf({ source: { text: "" }, document, path: [], value: line })));
}

/** The call on one line, or what is wrong with the line. */
function callOn(line: string): Call | string {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return "The line is not JSON.";
  }
  if (!isJsonObject(value) || typeof value.tool !== "string") return 'The line has no "tool".';
  if (!isJsonObject(value.args)) return '"args" must be an object.';
  const declared = ownValue(value, "effect") ?? undefined;
  const effect = EFFECTS.find((each) => each === declared);
  const risk = RISKS.find((each) => each === (ownValue(value, "risk") ?? DEFAULTS.risk));
  if (effect !== declared || !risk)
    return `"effect" must be one of ${EFFECTS.join(", ")}, and "risk" one of ${RISKS.join(", ")}.`;
  try {
    return {
      tool: value.tool,
      args: withinLimits(value.args),
      effect,
      risk,
      facts: ownValue(value, "facts"),
      ...sceneOf(value),
    };
  } catch (error) {
    return describeError(error);
  }
}

/** Not `readline`, which from Node 24 on also ends a line at U+2028. JSON may hold that, and would get two answers. */
async function* inputLines(): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const [first, ...more] = (chunk as string).split("\n");
    const lines = [partial + first, ...more];
    partial = lines.pop() ?? "";
    yield* lines;
  }
  yield partial;
}

export async function checkLines(policy: Policy, machine: Machine, mode: Mode | undefined): Promise<void> {
  for await (const line of inputLines()) {
    if (line.trim() === "") continue;
    const call = callOn(line.trim());
    // A gate blocks what it cannot read, and each line needs its answer for the lines to stay in step.
    const data =
      typeof call === "string"
        ? { verdict: "deny", error: call }
        : verdictData(await tryCall(policy, { ...call, mode }, machine));
    await print(inertJson(data));
  }
}
