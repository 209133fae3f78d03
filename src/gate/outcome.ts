import type { Ending } from "../core/ending.js";
import { describeError } from "../core/errors.js";
import type { Json } from "../core/json.js";

const BROKEN_CODES = new Set([
  "ETIMEDOUT",
  "ESOCKETTIMEDOUT",
  "ECONNRESET",
  "ECONNABORTED",
  "ENETRESET",
  "EPIPE",
  "ABORT_ERR",
  "ERR_CANCELED",
  "ERR_STREAM_PREMATURE_CLOSE",
  "ERR_HTTP2_STREAM_ERROR",
  "ERR_HTTP2_STREAM_CANCEL",
  "UND_ERR_SOCKET",
  "UND_ERR_ABORTED",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
]);
// By name, not by class: a second copy of this package has its own OutcomeUnknown.
const BROKEN_NAMES = /^OutcomeUnknown$|Timeout|AbortError$|ConnectionError$/;
const BROKEN_TEXTS = /timed out|timeout (of|exceeded)|socket hang up|connection (reset|terminated|closed|lost)/i;
const MOST_CAUSES = 16;

/** Whether an error, or one that caused it, leaves open that the effect happened. A refused connection does not. */
export function leavesOutcomeOpen(thrown: unknown): boolean {
  const errors = [thrown];
  for (let index = 0; index < Math.min(errors.length, MOST_CAUSES); index++) {
    const error = errors[index];
    const { code, name, cause, errors: inner, constructor: type } = Object(error) as Record<string, unknown>;
    const names = [name, (type as { name?: unknown } | undefined)?.name].filter((each) => typeof each === "string");
    if (BROKEN_CODES.has(code as string) || names.some((each) => BROKEN_NAMES.test(each))) return true;
    if (BROKEN_TEXTS.test(describeError(error))) return true;
    errors.push(...[cause, Array.isArray(inner) ? inner.slice(0, MOST_CAUSES) : []].flat().filter(Boolean));
  }
  return false;
}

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
