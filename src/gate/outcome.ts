import type { Ending } from "../core/ending.js";
import { describeError } from "../core/errors.js";
import type { Json } from "../core/json.js";

const withoutBigInts = (_: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);

/** It cannot fail: the effect has happened, so the call has succeeded. */
function jsonOf(output: unknown): { text: string | undefined; truncated?: true } {
  try {
    return { text: JSON.stringify(output, withoutBigInts) };
  } catch (error) {
    return { text: JSON.stringify(`(It has no JSON form: ${describeError(error).split("\n")[0]})`), truncated: true };
  }
}

/** A tool's result as JSON: whole, or over the limit, its start as text. */
export function outputAsJson(output: unknown, limitBytes = Infinity): Pick<Ending, "output" | "truncated"> {
  const { text, truncated } = jsonOf(typeof output === "string" ? output.slice(0, limitBytes) : output);
  if (text === undefined) return {};
  if (Buffer.byteLength(text) <= limitBytes)
    return { output: JSON.parse(text) as Json, ...(truncated && { truncated }) };
  let start = (text.startsWith('"') ? (JSON.parse(text) as string) : text).slice(0, limitBytes);
  const sizeOf = (text: string): number => Buffer.byteLength(JSON.stringify(text));
  while (start !== "" && sizeOf(start) > limitBytes) {
    start = start.slice(0, Math.floor((start.length * limitBytes) / sizeOf(start)) - 1);
  }
  return { output: start.toWellFormed(), truncated: true };
}
