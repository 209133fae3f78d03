// The one way to check the options of Holdpoint's own functions, and so also a server's settings file. It uses no
// schema library, because the hook loads it before every tool call.
// An error says where the option stands, so that a settings file can give its line. None quotes a value, since any
// may be a secret.
import { type ErrorCode, HoldpointError, hasCode } from "../core/errors.js";
import { isJsonObject } from "../core/json.js";
import { isName, NAME_RULE } from "../core/names.js";

export type Check = readonly [accepts: (value: unknown) => boolean, expected: string];

/** The function that was called, then the keys down to an option: `["createHandler", "notify", "webhooks", 0]`. */
export type OptionPath = readonly [subject: string, ...keys: (string | number)[]];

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

export function matching(pattern: RegExp, expected: string): Check {
  return [(value) => typeof value === "string" && pattern.test(value), expected];
}

/** A slip in YAML can make a secret part of a key, so only a plain word is quoted. */
function isPlainWord(key: string): boolean {
  return /^[a-z][a-z_-]{0,23}$/i.test(key);
}

/** `problem` follows the option's name, as in "must be text". */
export function refuseOption([subject, ...path]: OptionPath, problem: string, code?: ErrorCode): never {
  const name = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${isPlainWord(key) ? key : "…"}`)).join("");
  const message = `${subject}: ${name.slice(1) || "the options"} ${problem}.`;
  throw new HoldpointError(code ?? "invalid_input", message, { details: { path } });
}

/** Adds an option's path to the error of a parser that does not know where its input came from. */
export function withOptionPath<Result>([, ...path]: OptionPath, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    if (!hasCode(error, "invalid_input")) throw error;
    throw new HoldpointError(error.code, error.message, { details: { path, ...error.details } });
  }
}

/**
 * Checks one object of options: each fits its check, and the required ones are there. An unknown option is refused,
 * since a misspelt `unattended` or `secrets` would fail open.
 */
export function checkOptions<Options extends object>(
  where: string | OptionPath,
  options: Options,
  checks: Record<keyof Options, Check>,
  { required = [], code = "invalid_input" }: { required?: readonly (keyof Options & string)[]; code?: ErrorCode } = {},
): void {
  const at: OptionPath = typeof where === "string" ? [where] : where;
  const known = (): string => Object.keys(checks).join(", ");
  if (!isJsonObject(options)) refuseOption(at, `must be an object, with keys from ${known()}`, code);
  for (const [key, value] of Object.entries(options)) {
    if (!Object.hasOwn(checks, key)) {
      const [subject, ...path] = at;
      const parent = path.findLast((step) => typeof step === "string");
      const name = `${isPlainWord(key) ? `"${key}"` : "a key"}${parent ? ` in ${parent}` : ""}`;
      const details = { path: [...path, key] };
      throw new HoldpointError(code, `${subject}: ${name} is not one of ${known()}.`, { details });
    }
    const [accepts, expected] = checks[key as keyof Options];
    if (value !== undefined && !accepts(value)) refuseOption([...at, key], `must be ${expected}`, code);
  }
  for (const key of required) {
    const [accepts, expected] = checks[key];
    if (options[key] === undefined) refuseOption([...at, key], `is missing. Give ${expected}`, code);
    // The loop above does not see a class's getter.
    if (!accepts(options[key])) refuseOption([...at, key], `must be ${expected}`, code);
  }
}
