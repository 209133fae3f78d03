// From the edit form to arguments. The server judges them; this only refuses what it would have to guess at.
import { describeError } from "../core/errors.js";
import { isJsonObject, type Json, type JsonObject } from "../core/json.js";
import type { CallCard } from "../core/request.js";
import { MASK } from "../core/secrets.js";
import { type Field, fieldsOf, type Typed } from "./fields.js";
import type { Issue } from "./issues.js";

function exactNumber(_key: string, value: unknown): unknown {
  const inexact = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (inexact) throw new RangeError("holds a number too large to keep exactly");
  return value;
}

function parse({ kind, value, text, optional }: Field): Json | undefined {
  if (kind === "text" || kind === "command") {
    if (text === "" && value === undefined && optional) return undefined;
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

function readGroup(original: Json | undefined, fields: Field[], issues: Issue[]): JsonObject {
  const members = new Map<string, Json | undefined>(isJsonObject(original) ? Object.entries(original) : []);
  for (const field of fields) members.set(String(field.path.at(-1)), readField(field, issues));
  return Object.fromEntries([...members].filter(([, value]) => value !== undefined)) as JsonObject;
}

function readItem(item: Field, issues: Issue[]): Json {
  const known = issues.length;
  const value = readField(item, issues);
  const isBlank = value === undefined || (value === "" && item.value === undefined);
  if (isBlank && issues.length === known)
    issues.push({ path: item.path, message: "is empty. Fill it in, or remove it" });
  return value ?? null;
}

/** Undefined where it is left out. A field with an issue keeps the value that it had. */
export function readField(field: Field, issues: Issue[]): Json | undefined {
  const { kind, state, value, path, children } = field;
  if (state !== "present") return state === "null" ? null : undefined;
  if (kind === "group") return readGroup(value, children, issues);
  if (kind === "list") return children.map((item) => readItem(item, issues));
  try {
    const read = field.touched ? parse(field) : value;
    // The server puts a secret back by its position, so an item that has moved would get its neighbour's.
    const hasMoved = field.key !== JSON.stringify(path);
    if (hasMoved && JSON.stringify(read)?.includes(`"${MASK}"`))
      throw new Error("has moved in its list, so type the secret again");
    return read;
  } catch (error) {
    issues.push({ path, message: describeError(error) });
    return value;
  }
}

export function readForm(call: CallCard, typed: Typed): { args: JsonObject; issues: Issue[] } {
  const issues: Issue[] = [];
  return { args: readGroup(call.args, fieldsOf(call, typed), issues), issues };
}
