import { describeError, HoldpointError } from "../core/errors.js";
import type { Json, JsonObject } from "../core/json.js";
import { type Limits, limitExceeded } from "../core/limits.js";
import { clip } from "../text/visible.js";

function notJson(path: string, problem: string): HoldpointError {
  return new HoldpointError("invalid_input", `${path ? clip(path, 200) : "The value"} ${problem}.`);
}

/**
 * A copy of `value` that comes back from any store exactly, or an error that says why there is none.
 * A `toJSON` is honoured, and a key whose value is undefined is left out.
 */
export function toPlainJson(value: unknown, limits: Limits): Json {
  // Counts a lower bound on the size while it walks, so that a huge value is refused before it is copied.
  let remainingBytes = limits.argumentBytes;
  const countBytes = (bytes: number): void => {
    remainingBytes -= bytes;
    if (remainingBytes < 0) throw limitExceeded(limits, "argumentBytes", "The size of the arguments");
  };

  const copyText = (text: string, path: string): string => {
    countBytes(text.length + 2);
    if (!text.isWellFormed()) throw notJson(path, "holds a lone surrogate, which is not valid Unicode");
    return text;
  };

  const copyObject = (object: object, path: string, depth: number): JsonObject => {
    if (Object.prototype.toString.call(object) !== "[object Object]") {
      throw notJson(path, `is a ${object.constructor?.name}, which JSON cannot hold`);
    }
    const result: JsonObject = {};
    for (const [key, inner] of Object.entries(object)) {
      if (key === "__proto__") throw notJson(path, 'has a key named "__proto__"');
      if (inner !== undefined) result[copyText(key, path)] = copy(inner, path ? `${path}.${key}` : key, depth);
    }
    return result;
  };

  const copy = (given: unknown, path: string, depth: number): Json => {
    const toJSON = (given as { toJSON?: unknown } | null | undefined)?.toJSON;
    const item: unknown = typeof toJSON === "function" ? toJSON.call(given) : given;
    if (typeof item === "string") return copyText(item, path);
    countBytes(1);
    if (item === null || typeof item === "boolean") return item;
    if (typeof item === "number") {
      if (!Number.isFinite(item)) throw notJson(path, `is ${item}, which JSON cannot hold`);
      return item === 0 ? 0 : item; // JSON has no -0
    }
    if (typeof item !== "object") throw notJson(path, `is of type ${typeof item}, which JSON cannot hold`);
    if (depth >= limits.argumentDepth) throw limitExceeded(limits, "argumentDepth", "The nesting of the arguments");
    if (!Array.isArray(item)) return copyObject(item, path, depth + 1);
    return Array.from(item, (inner, index) => copy(inner, `${path}[${index}]`, depth + 1));
  };

  const plain = copy(value, "", 0);
  remainingBytes = limits.argumentBytes;
  countBytes(Buffer.byteLength(JSON.stringify(plain)));
  return plain;
}

// Strings are matched only to be passed over.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

export function requireExactNumbers(json: string): void {
  if (!/\d{16}/.test(json)) return;
  for (const [token] of json.matchAll(STRING_OR_NUMBER)) {
    if (/^-?\d{16,}$/.test(token) && JSON.stringify(Number(token)) !== token) {
      throw notJson("The text", "holds a number too large to keep exactly; send it as a string");
    }
  }
}

/** Parses JSON text, refusing a whole number that would come out as a different one. */
export function parseJsonText(text: string, limits: Limits): Json {
  if (text.length > limits.argumentBytes) throw limitExceeded(limits, "argumentBytes", "The size of the arguments");
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the text, which may hold a secret.
    const position = /at position \d+/.exec(describeError(error))?.[0];
    throw notJson("The text", `is not valid JSON${position ? ` (${position})` : ""}`);
  }
  requireExactNumbers(text);
  return toPlainJson(value, limits);
}
