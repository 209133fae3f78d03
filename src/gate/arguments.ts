import { describeError } from "../core/errors.js";
import { isJsonObject, type Json, type JsonObject, ownValue, sameJson } from "../core/json.js";
import type { CallView } from "../core/ledger.js";
import type { Limits } from "../core/limits.js";
import { describeIssues } from "../schema/issues.js";
import { parseJsonText, toPlainJson } from "../schema/plain-json.js";
import type { ReadyTool } from "./toolbox.js";

type Parsing = { args: JsonObject; invalid?: undefined } | { invalid: string };

/** The model's arguments as plain JSON, from a value or from JSON text. `raw` keeps what it can of bad ones. */
export function readRaw(given: unknown, limits: Limits): { raw: Json; invalid?: string } {
  try {
    return { raw: typeof given === "string" ? parseJsonText(given, limits) : toPlainJson(given, limits) };
  } catch (error) {
    const keepable = typeof given === "string" && given.length <= limits.argumentBytes;
    return {
      raw: keepable ? given.toWellFormed() : null,
      invalid: given === undefined ? "They are missing." : describeError(error),
    };
  }
}

export async function parseArguments({ input }: ReadyTool, raw: Json, limits: Limits): Promise<Parsing> {
  if (!isJsonObject(raw)) {
    const kind = raw === null ? "null" : Array.isArray(raw) ? "an array" : `a ${typeof raw}`;
    return { invalid: `They must be a JSON object, not ${kind}.` };
  }
  if (!input) return { args: raw };
  try {
    const parsed = await input.parse(raw);
    if (parsed.issues) return { invalid: describeIssues(parsed.issues) };
    const args = toPlainJson(parsed.value, limits);
    return isJsonObject(args) ? { args } : { invalid: "The tool's schema did not make an object of them." };
  } catch (error) {
    return { invalid: describeError(error) };
  }
}

/** The model's own arguments with an edit's changes, for a schema that cannot take its own output back. */
function editedRaw({ raw, args, edit }: CallView): JsonObject | undefined {
  if (!isJsonObject(raw)) return undefined;
  const before = edit?.originalArgs ?? args;
  const changed = (key: string): boolean => !sameJson(ownValue(args, key), ownValue(before, key));
  return Object.fromEntries([
    ...Object.entries(raw).filter(([key]) => !changed(key)),
    ...Object.entries(args).filter(([key]) => changed(key)),
  ]);
}

/**
 * Says why the tool's schema could not have produced the stored arguments, if so. They run exactly as stored, so a
 * schema that would change them is as much an error as one that refuses them.
 */
export async function errorInStoredArguments(
  tool: ReadyTool,
  call: CallView,
  limits: Limits,
): Promise<string | undefined> {
  let invalid: string | undefined;
  for (const candidate of [call.args, editedRaw(call)].filter((each) => each !== undefined)) {
    const parsed = await parseArguments(tool, candidate, limits);
    if (parsed.invalid !== undefined) invalid = parsed.invalid;
    else if (sameJson(parsed.args, call.args)) return undefined;
    else {
      const keys = Object.keys({ ...parsed.args, ...call.args });
      const altered = keys.filter((key) => !sameJson(ownValue(parsed.args, key), ownValue(call.args, key)));
      invalid = `the tool's schema would alter ${altered.join(", ")}, so what ran would not be what was approved.`;
    }
  }
  return invalid;
}
