import * as cel from "@bufbuild/cel";
import fc from "fast-check";
import { expect, test } from "vitest";
import { conditionCompiler, variablesOf } from "../../src/policy/condition.js";
import { evaluateSimple, simplify } from "../../src/policy/simple-condition.js";

const path = fc.constantFrom(
  "args.a",
  "args.b",
  "args.a.b",
  "args.constructor",
  "args.a.length",
  "tool.name",
  "run.agent",
);
const number = fc.constantFrom("0", "1", "-1", "1.5", "1.0", "100", "9007199254740993", "1e400", "1u");
const text = fc.constantFrom('""', '"a"', '"ab"', '"é"', '"😀"', '"1"', '"refund"');
const other = fc.constantFrom("true", "false", "null", "args", "int", "[1]");
const operand = fc.oneof(path, path, number, text, other);
const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(operand, fc.constantFrom("==", "!=", "<", "<=", ">", ">="), operand).map((each) => each.join(" ")),
    fc
      .tuple(path, fc.constantFrom("contains", "startsWith", "endsWith"), operand)
      .map(([a, f, b]) => `${a}.${f}(${b})`),
    path.map((each) => `has(${each})`),
    operand,
    tie("condition").map((each) => `!(${each})`),
    fc
      .tuple(tie("condition"), fc.constantFrom("&&", "||", "=="), tie("condition"))
      .map(([a, o, b]) => `(${a}) ${o} (${b})`),
  ),
}));
const scalar = fc.constantFrom(0, 1, -1, 1.5, 100, 2 ** 53, "", "a", "ab", "e\u0301", "😀", "1", true, false, null);
const value = fc.oneof(scalar, scalar, fc.record({ b: scalar }), fc.array(scalar, { maxLength: 1 }));

test("wherever a simple condition gives an answer, CEL gives the same", async () => {
  const compile = await conditionCompiler();
  let answered = 0;
  const agrees = (source, args) => {
    const call = {
      args,
      tool: { name: "refund", effect: "read", risk: "low" },
      run: { owner: "ana", thread: "t", cwd: "/", permissions: {} },
    };
    const form = simplify(cel.parse(source).expr);
    const answer = form && evaluateSimple(JSON.parse(JSON.stringify(form)), variablesOf(call));
    if (typeof answer !== "boolean") return;
    answered++;
    expect(answer).toBe(compile(source)(call));
  };
  const args = fc.record({ a: value, b: value }, { requiredKeys: [] });
  fc.assert(fc.property(condition, args, agrees), { seed: 7, numRuns: 4000 });
  expect(answered).toBeGreaterThan(500);
});
