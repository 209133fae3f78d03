import type { CelInput } from "@bufbuild/cel";
import { describeError } from "../core/errors.js";
import { isJsonObject, type Json, type JsonObject } from "../core/json.js";
import type { JudgedCall } from "./judged-call.js";
import { Mistake, suggest } from "./mistake.js";
import type { ThreadView } from "./thread-memory.js";
import { linksIn, valuesIn } from "./values.js";

/** Undefined when it cannot be evaluated, or gives something other than true or false. */
export type Condition = (call: JudgedCall) => boolean | undefined;

/** Gives its value as JSON, or undefined when it cannot be evaluated. */
export type Formula = (call: JudgedCall) => Json | undefined;

/** Throws a `Mistake` for an expression that is not sound. */
export type Compile = (text: string) => Formula;

/** All that the hook's bundle has of it. */
export type Cel = Pick<
  typeof import("@bufbuild/cel"),
  "celEnv" | "celFunc" | "CelScalar" | "isCelList" | "isCelMap" | "isCelUint" | "parse" | "plan"
> &
  Pick<typeof import("@bufbuild/cel/ext"), "strings">;
type Expression = NonNullable<ReturnType<Cel["parse"]>["expr"]>;

const FIELDS: Record<string, string[] | undefined> = {
  tool: ["name", "version", "effect", "risk"],
  run: ["owner", "thread", "agent", "cwd", "permissions"],
  thread: ["untrusted"],
};
const VARIABLES = ["args", "tool", "run", "thread", "facts"];
const TYPES = ["int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type", "type"];
const MACROS = ["has", "all", "exists", "exists_one", "map", "filter"];

/** Told from the text, since the hook does not parse a condition until it applies. */
export function usesOfThread(text: string): { untrusted: boolean; vouched: boolean } {
  const code = text.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, '""');
  return { untrusted: /(?<![\w.])thread\s*\.\s*untrusted\b/.test(code), vouched: /\bvouched\s*\(/.test(code) };
}

export function asCondition(formula: Formula): Condition {
  return (call) => {
    const result = formula(call);
    return typeof result === "boolean" ? result : undefined;
  };
}

/** CEL is slow to load, so a policy without conditions never asks for this. */
export async function conditionCompiler(): Promise<Compile> {
  const [cel, { strings }] = await Promise.all([import("@bufbuild/cel"), import("@bufbuild/cel/ext")]);
  return compilerOf({ ...cel, strings });
}

export function compilerOf(cel: Cel): Compile {
  const { BOOL, DYN } = cel.CelScalar;
  // CEL gives a function only its arguments. Evaluation is synchronous, so this is the thread of the call at hand.
  let thread: ThreadView | undefined;
  const vouched = cel.celFunc("vouched", [DYN], BOOL, (value) => {
    if (!thread) throw new Error("The call has no thread.");
    return thread.vouchesFor(valuesIn(fromCel(cel, value)));
  });
  const links = cel.celFunc("links", [DYN], DYN, (value) => linksIn(fromCel(cel, value)));
  const environment = cel.celEnv({ funcs: [...cel.strings, vouched, links] });
  const functions = [...new Set([...environment.funcs].map(({ name }) => name))].filter((name) =>
    /^[a-z]\w*$/i.test(name),
  );

  return (text) => {
    let evaluate: (bindings: Record<string, CelInput>) => unknown;
    try {
      const parsed = cel.parse(text);
      checkNames(parsed.expr, VARIABLES, [...functions, ...MACROS, "dyn"]);
      evaluate = cel.plan(environment, parsed);
    } catch (error) {
      if (error instanceof Mistake) throw error;
      const hint = /\b(and|or|not)\b|[^=!<>]=[^=]|===/.test(text) ? ". Its operators are ==, !=, &&, || and !" : "";
      throw new Mistake(`the condition is not CEL: ${describeError(error).replace(/^<input>:/, "")}${hint}`);
    }
    const readsThread = usesOfThread(text).untrusted;
    return (call) => {
      try {
        thread = call.thread;
        const own = readsThread && thread && { thread: new Map([["untrusted", thread.isUntrusted()]]) };
        return fromCel(cel, evaluate(own ? { ...bindingsOf(call), ...own } : bindingsOf(call)));
      } catch {
        return undefined;
      } finally {
        thread = undefined;
      }
    };
  };
}

/** A misspelt name would fail on every call, and an allow rule would then silently never apply. */
function checkNames(expression: Expression | undefined, variables: string[], functions: string[]): void {
  const check = (inner: Expression | undefined, more: string[] = []): void =>
    checkNames(inner, [...variables, ...more], functions);
  const node = expression?.exprKind;
  switch (node?.case) {
    case "identExpr":
      if (![...variables, ...TYPES].includes(node.value.name))
        throw new Mistake(
          `the condition uses "${node.value.name}". It sees only args, tool, run, thread and facts, as in args.${/^args?$/i.test(node.value.name) ? "amount" : node.value.name}`,
        );
      break;
    case "selectExpr": {
      const owner = node.value.operand?.exprKind;
      const name = owner?.case === "identExpr" ? owner.value.name : "";
      // A macro may call its own variable `thread`, which then has whatever fields its items have.
      const isOurs = Object.hasOwn(FIELDS, name) && variables.lastIndexOf(name) < VARIABLES.length;
      const fields = isOurs ? FIELDS[name] : undefined;
      if (fields && !fields.includes(node.value.field))
        throw new Mistake(
          `the condition uses a field "${node.value.field}" that is not there. ${suggest(node.value.field, fields)}`,
        );
      check(node.value.operand);
      break;
    }
    case "callExpr":
      if (/^[a-z]/i.test(node.value.function) && !functions.includes(node.value.function))
        throw new Mistake(
          `the condition calls "${node.value.function}", which CEL does not have. ${suggest(node.value.function, functions)}`,
        );
      if (["vouched", "links"].includes(node.value.function) && (node.value.target || node.value.args.length !== 1))
        throw new Mistake(`${node.value.function} takes one value, as in ${node.value.function}([args.to, args.cc])`);
      for (const inner of [node.value.target, ...node.value.args]) check(inner);
      break;
    case "listExpr":
      for (const inner of node.value.elements) check(inner);
      break;
    case "structExpr":
      for (const entry of node.value.entries) check(entry.value);
      break;
    case "comprehensionExpr":
      check(node.value.iterRange);
      check(node.value.loopStep, [node.value.iterVar, node.value.accuVar]);
  }
}

const bindings = new WeakMap<JudgedCall, Record<string, CelInput>>();

/** What a condition sees. */
function variablesOf({ args, tool, run, facts }: JudgedCall): JsonObject {
  const { name, version = "", effect, risk } = tool;
  const { owner, thread, agent = "", cwd, permissions } = run;
  const variables = { args, tool: { name, version, effect, risk }, run: { owner, thread, agent, cwd, permissions } };
  return facts === undefined ? variables : { ...variables, facts };
}

function bindingsOf(call: JudgedCall): Record<string, CelInput> {
  const bound =
    bindings.get(call) ??
    Object.fromEntries(Object.entries(variablesOf(call)).map(([name, value]) => [name, toCel(value)]));
  bindings.set(call, bound);
  return bound;
}

/** As maps, so that an argument named `$typeName` or `constructor` is only data. */
function toCel(value: Json): CelInput {
  if (Array.isArray(value)) return value.map(toCel);
  return isJsonObject(value) ? new Map(Object.entries(value).map(([key, inner]) => [key, toCel(inner)])) : value;
}

/** Throws for CEL's errors, and for whatever else has no JSON form. */
function fromCel(cel: Cel, value: unknown): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint" || Number.isFinite(value)) return Number(value);
  if (cel.isCelUint(value)) return Number(value.value);
  if (cel.isCelList(value)) return Array.from(value, (item) => fromCel(cel, item));
  if (!cel.isCelMap(value)) throw new TypeError("The value has no JSON form.");
  return Object.fromEntries(Array.from(value, ([key, inner]) => [String(fromCel(cel, key)), fromCel(cel, inner)]));
}
