// A form for a call's arguments. The server judges an edit; this only turns what was typed into JSON.
import { describeError } from "../../src/core/errors.js";
import { isJsonObject, type Json, type JsonObject, ownValue, sameJson } from "../../src/core/json.js";
import type { CallCard } from "../../src/core/request.js";
import { inertJson } from "../../src/core/visible.js";

export interface Issue {
  path: (string | number)[];
  message: string;
}

export interface Field {
  key: string;
  path: string[];
  kind: "command" | "text" | "number" | "choice" | "json";
  /** Absent where the call leaves it out. */
  value?: Json;
  optional: boolean;
  hint?: string;
  choices: Json[];
}

/** What has been typed, by field. `null` leaves the argument out. A field that is not here is untouched. */
export type Typed = Record<string, string | null>;

const DEEPEST = 3;
const MOST_FIELDS_IN_A_GROUP = 24;

function resolve(root: JsonObject, schema: Json | undefined): JsonObject {
  if (!isJsonObject(schema)) return {};
  if (typeof schema.$ref !== "string" || !schema.$ref.startsWith("#/")) return schema;
  const target = schema.$ref.split("/").slice(1).reduce<Json | undefined>(ownValue, root);
  return isJsonObject(target) ? { ...target, ...schema } : schema;
}

function kindOf({ type, enum: listed }: JsonObject, value: Json | undefined): Pick<Field, "kind" | "choices"> {
  const named = value === undefined ? type : typeof value;
  const choices = Array.isArray(listed) ? listed : named === "boolean" ? [true, false] : [];
  if (choices.length > 0 && (value === undefined || choices.some((each) => sameJson(each, value)))) {
    return { kind: "choice", choices };
  }
  const kind = named === "string" ? "text" : named === "number" || named === "integer" ? "number" : "json";
  return { kind, choices: [] };
}

export function fieldsOf({ schema: root = {}, args, editable, commandArgument }: CallCard): Field[] {
  const visit = (parent: JsonObject, values: JsonObject, names: string[], above: string[]): Field[] =>
    names.flatMap((name): Field[] => {
      const schema = resolve(root, ownValue(parent.properties, name));
      const [value, path] = [ownValue(values, name), [...above, name]];
      if (isJsonObject(value) && isJsonObject(schema.properties) && path.length < DEEPEST) {
        const inner = [...new Set([...Object.keys(schema.properties), ...Object.keys(value)])];
        if (inner.length > 0 && inner.length <= MOST_FIELDS_IN_A_GROUP) return visit(schema, value, inner, path);
      }
      const isCommand = above.length === 0 && name === commandArgument && typeof value === "string";
      const required = Array.isArray(parent.required) && parent.required.includes(name);
      return [
        {
          key: JSON.stringify(path),
          path,
          value,
          optional: !required && (value === undefined || isJsonObject(parent.properties)),
          hint: typeof schema.description === "string" ? schema.description : undefined,
          ...kindOf(schema, value),
          ...(isCommand && { kind: "command" }),
        },
      ];
    });
  // Without a schema, `editable` lists every name under which some host passes the command or the path.
  const names = Object.keys(root).length > 0 ? editable : editable.filter((name) => Object.hasOwn(args, name));
  return visit(resolve(root, root), args, names, []);
}

export function textOf({ key, kind, value }: Field, typed: Typed): string {
  if (key in typed) return typed[key] ?? "";
  if (value === undefined) return "";
  return kind === "text" || kind === "command" ? String(value) : inertJson(value, kind === "json" ? 2 : undefined);
}

function exactNumber(_key: string, value: unknown): unknown {
  const inexact = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (inexact) throw new RangeError("holds a number too large to keep exactly");
  return value;
}

function parse({ kind, value }: Field, text: string | null): Json | undefined {
  if (text === null) return undefined;
  if (kind === "text" || kind === "command") {
    if (text === "" && value === undefined) return undefined;
    // A text box turns every line end into \n, which would change each line of a file that uses \r\n.
    const usesCrlf = typeof value === "string" && value.includes("\r\n") && !/(?<!\r)\n/.test(value);
    return usesCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
  }
  if (text.trim() === "") return undefined;
  if (kind === "number") {
    // A comma is refused: 1,500 is a thousand times more in one country than in the next.
    if (!/^\s*-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text)) throw new Error("must be a number, such as 1250.5");
    return exactNumber("", Number(text)) as number;
  }
  try {
    return JSON.parse(text, exactNumber) as Json;
  } catch (error) {
    throw error instanceof SyntaxError ? new Error(`is not valid JSON: ${error.message}`) : error;
  }
}

function withValue(object: JsonObject, [name = "", ...rest]: string[], value: Json | undefined): JsonObject {
  if (rest.length > 0) return { ...object, [name]: withValue(ownValue(object, name) as JsonObject, rest, value) };
  if (value !== undefined) return { ...object, [name]: value };
  return Object.fromEntries(Object.entries(object).filter(([key]) => key !== name));
}

export function applyTyped(call: CallCard, typed: Typed): { args: JsonObject; issues: Issue[] } {
  let { args } = call;
  const issues: Issue[] = [];
  for (const field of fieldsOf(call).filter(({ key }) => key in typed)) {
    try {
      args = withValue(args, field.path, parse(field, typed[field.key] ?? null));
    } catch (error) {
      issues.push({ path: field.path, message: describeError(error) });
    }
  }
  return { args, issues };
}
