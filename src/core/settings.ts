// Checks for a server's options. An error says where the setting stands, so that a settings file can give its line.
// None quotes a value, since any may be a secret.
import { HoldpointError, hasCode } from "./errors.js";
import { isJsonObject } from "./json.js";
import type { Check } from "./options.js";

/** From the top of the options, as in `["notify", "webhooks", 0, "url"]`. */
export type SettingPath = readonly (string | number)[];

/** `fault` follows the setting's name, as in "must be text". */
export function refuseSetting(path: SettingPath, fault: string): never {
  const name = path
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${isPlainWord(step) ? step : "…"}`))
    .join("");
  throw new HoldpointError("invalid_input", `createHandler: ${name.slice(1) || "the options"} ${fault}.`, {
    details: { path },
  });
}

/** Gives the setting's place to the error of a check that does not know it. */
export function settingAt<Result>(path: SettingPath, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!hasCode(error, "invalid_input")) throw error;
    throw new HoldpointError(error.code, error.message, { details: { path, ...error.details } });
  }
}

/** A slip in YAML can make a secret part of a key, so only a plain word is quoted. */
function isPlainWord(key: string): boolean {
  return /^[a-z][a-z_-]{0,23}$/i.test(key);
}

/** One map of settings: it has no key but these, each fits its check, and the required ones are there. */
export function checkSection<Section extends object>(
  path: SettingPath,
  section: Section,
  checks: Record<keyof Section, Check>,
  required: readonly (keyof Section & string)[] = [],
): void {
  const keys = Object.keys(checks).join(", ");
  if (!isJsonObject(section)) refuseSetting(path, `must be a map, with keys from ${keys}`);
  for (const [key, value] of Object.entries(section)) {
    if (!Object.hasOwn(checks, key)) {
      const name = isPlainWord(key) ? `"${key}"` : "a key";
      const place = path.length > 0 ? ` in ${path.findLast((step) => typeof step === "string")}` : "";
      throw new HoldpointError("invalid_input", `createHandler: ${name}${place} is not one of ${keys}.`, {
        details: { path: [...path, key] },
      });
    }
    const [accepts, expected] = checks[key as keyof Section];
    if (value !== undefined && !accepts(value)) refuseSetting([...path, key], `must be ${expected}`);
  }
  for (const key of required) {
    if (section[key] === undefined) refuseSetting([...path, key], `is missing. Give ${checks[key][1]}`);
  }
}
