// Checks for the options of the library's own functions, light enough to load before every tool call.
import { type ErrorCode, HoldpointError } from "./errors.js";
import { isJsonObject } from "./json.js";
import { isName, NAME_RULE } from "./names.js";

export type Check = readonly [accepts: (value: unknown) => boolean, expected: string];

export const is = {
  anything: [() => true, "anything"],
  name: [isName, NAME_RULE],
  text: [(value) => typeof value === "string", "text"],
  boolean: [(value) => typeof value === "boolean", "true or false"],
  function: [(value) => typeof value === "function", "a function"],
  object: [isJsonObject, "an object"],
  list: [Array.isArray, "an array"],
  count: [(value) => Number.isSafeInteger(value) && (value as number) > 0, "a whole number above 0"],
  duration: [(value) => typeof value === "number" && value >= 0, "a number of milliseconds, 0 or more"],
  signal: [(value) => value instanceof AbortSignal, "an AbortSignal"],
} as const satisfies Record<string, Check>;

export function oneOf(values: readonly string[]): Check {
  return [(value) => values.includes(value as string), `one of ${values.join(", ")}`];
}

export function listOf([accepts, expected]: Check): Check {
  return [(value) => Array.isArray(value) && value.every(accepts), `an array, each item ${expected}`];
}

/** An unknown option is refused, since a misspelt `unattended` or `secrets` would fail open. */
export function checkOptions<Options extends object>(
  subject: string,
  options: Options,
  checks: Record<keyof Options, Check>,
  code: ErrorCode = "invalid_input",
): void {
  if (!isJsonObject(options)) throw new HoldpointError(code, `${subject}: the options must be an object.`);
  for (const [key, value] of Object.entries(options)) {
    if (!Object.hasOwn(checks, key)) {
      throw new HoldpointError(code, `${subject}: "${key}" is not one of ${Object.keys(checks).join(", ")}.`);
    }
    const [accepts, expected] = checks[key as keyof Options];
    if (value !== undefined && !accepts(value))
      throw new HoldpointError(code, `${subject}: ${key} must be ${expected}.`);
  }
}
