// A tool without a footprint is proposed by its name, within the values that people have approved.
import { isJsonObject, ownValue } from "../core/json.js";
import { holdsSecret } from "../core/secrets.js";
import type { JudgedCall } from "./judged-call.js";

type Bound = { least: number; most: number } | { values: Set<string> };

/** By argument. It has only those that every call so far has had. */
export type Bounds = Map<string, Bound>;

const RUNS_ANYTHING =
  /(^|[^a-z])(exec(ute)?|eval(uate)?|shell|bash|sh|terminal|repl|python|node|js|javascript|sql|script|code|command|cmd)([^a-z]|$)/;
/** A bound would quote a secret that nobody declared, or pin down what is only a label. */
const NOT_A_QUANTITY = /pass|secret|token|key|auth|cred|card|account|phone|(^|_)(id|pin|otp|cvv)$/;

const snakeCase = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();

export function mayBeNamed({ tool, args, footprint }: JudgedCall): boolean {
  if (footprint || tool.risk === "critical" || !/^[a-z_][\w.-]*$/i.test(tool.name)) return false;
  return ![tool.name, ...Object.keys(args)].some((name) => RUNS_ANYTHING.test(snakeCase(name)));
}

function boundsOf({ tool, args }: JudgedCall): Bounds {
  const bounds: Bounds = new Map();
  for (const [name, value] of Object.entries(args)) {
    if (!/^[a-z]\w*$/i.test(name) || holdsSecret(name, tool.secrets) || NOT_A_QUANTITY.test(snakeCase(name))) continue;
    const schema = ownValue(tool.schema?.properties, name);
    const listed = isJsonObject(schema) && Array.isArray(schema.enum) && schema.enum.includes(value);
    if (typeof value === "number") bounds.set(name, { least: value, most: value });
    else if (typeof value === "boolean" || (listed && typeof value === "string" && /^[\w .-]{1,40}$/.test(value)))
      bounds.set(name, { values: new Set([typeof value === "string" ? `'${value}'` : String(value)]) });
  }
  return bounds;
}

/** The narrowest bounds that hold this call too. */
export function widenBounds(before: Bounds | undefined, call: JudgedCall): Bounds {
  const own = boundsOf(call);
  if (!before) return own;
  const bounds: Bounds = new Map();
  for (const [name, a] of before) {
    const b = own.get(name);
    if (b && "least" in a && "least" in b)
      bounds.set(name, { least: Math.min(a.least, b.least), most: Math.max(a.most, b.most) });
    else if (b && "values" in a && "values" in b) bounds.set(name, { values: new Set([...a.values, ...b.values]) });
  }
  return bounds;
}

/** As a line of YAML. */
export function toolRule(tool: string, bounds: Bounds): string {
  const conditions = [...bounds].map(([name, bound]) => {
    if ("values" in bound) return `args.${name} in [${[...bound.values].sort().join(", ")}]`;
    const { least, most } = bound;
    return least === most ? `args.${name} == ${most}` : `args.${name} >= ${least} && args.${name} <= ${most}`;
  });
  return conditions.length > 0 ? `{ tool: ${tool}, when: "${conditions.join(" && ")}" }` : tool;
}
