// The commonest conditions, such as `args.amount > 100`, as plain data that can be evaluated without loading CEL.
// Only where every operand has the expected type does this answer. All else, errors included, is left to CEL.
import { isJsonObject, type Json, type JsonObject, ownValue } from "../core/json.js";
import type { Expression } from "./condition.js";

export type SimpleCondition =
  | { constant: string | number | boolean }
  | { path: string[]; testOnly?: boolean }
  | { operator: string; operands: SimpleCondition[] };

type Operator = (a: Json | undefined, b: Json | undefined) => boolean | undefined;

const ofNumbers =
  (test: (a: number, b: number) => boolean): Operator =>
  (a, b) =>
    typeof a === "number" && typeof b === "number" ? test(a, b) : undefined;
const ofTexts =
  (test: (a: string, b: string) => boolean): Operator =>
  (a, b) =>
    typeof a === "string" && typeof b === "string" ? test(a, b) : undefined;
const isComparable: Operator = (a, b) => a !== undefined && typeof a !== "object" && typeof a === typeof b;
/** In CEL, `false && x` is false whatever x is, even an error. */
const logical =
  (decisive: boolean): Operator =>
  (a, b) =>
    a === decisive || b === decisive ? decisive : a === !decisive && b === !decisive ? !decisive : undefined;

/** By CEL's name, and the number of operands. */
const OPERATORS = new Map<string, Operator>([
  ["!_ 1", (a) => (typeof a === "boolean" ? !a : undefined)],
  ["_&&_ 2", logical(false)],
  ["_||_ 2", logical(true)],
  ["_==_ 2", (a, b) => (isComparable(a, b) ? a === b : undefined)],
  ["_!=_ 2", (a, b) => (isComparable(a, b) ? a !== b : undefined)],
  ["_<_ 2", ofNumbers((a, b) => a < b)],
  ["_<=_ 2", ofNumbers((a, b) => a <= b)],
  ["_>_ 2", ofNumbers((a, b) => a > b)],
  ["_>=_ 2", ofNumbers((a, b) => a >= b)],
  [".contains 2", ofTexts((a, b) => a.includes(b))],
  [".startsWith 2", ofTexts((a, b) => a.startsWith(b))],
  [".endsWith 2", ofTexts((a, b) => a.endsWith(b))],
]);

/** From what CEL has parsed. Undefined if any part of it is not simple. */
export function simplify(expression: Expression | undefined): SimpleCondition | undefined {
  const node = expression?.exprKind;
  switch (node?.case) {
    case "constExpr": {
      const { case: kind, value } = node.value.constantKind;
      if (kind === "stringValue" || kind === "boolValue") return { constant: value };
      const isNumber = kind === "int64Value" || kind === "doubleValue";
      return isNumber && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER ? { constant: Number(value) } : undefined;
    }
    case "identExpr":
      return { path: [node.value.name] };
    case "selectExpr": {
      const { operand, field, testOnly } = node.value;
      const owner = simplify(operand);
      return owner && "path" in owner && !owner.testOnly ? { path: [...owner.path, field], testOnly } : undefined;
    }
    case "callExpr": {
      const { target, args } = node.value;
      const operands = (target ? [target, ...args] : args).map(simplify);
      const operator = `${target ? "." : ""}${node.value.function} ${operands.length}`;
      return OPERATORS.has(operator) && operands.every((each) => each !== undefined)
        ? { operator, operands }
        : undefined;
    }
    default:
      return undefined;
  }
}

/** Undefined where only CEL can tell. */
export function evaluateSimple(condition: SimpleCondition, variables: JsonObject): Json | undefined {
  if ("constant" in condition) return condition.constant;
  if ("operator" in condition) {
    const [a, b] = condition.operands.map((operand) => evaluateSimple(operand, variables));
    return OPERATORS.get(condition.operator)?.(a, b);
  }
  const { path, testOnly } = condition;
  const owner = path.slice(0, -1).reduce<Json | undefined>((value, key) => ownValue(value, key), variables);
  if (!isJsonObject(owner)) return undefined;
  const value = ownValue(owner, path.at(-1) as string);
  return !testOnly ? value : value === null ? undefined : value !== undefined;
}
