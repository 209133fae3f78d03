import { describeError } from "../../../core/errors.js";
import { digest } from "../../../core/fingerprint.js";
import { isJsonObject, type Json, type JsonObject } from "../../../core/json.js";
import type { Effect } from "../../../core/tool.js";
import type { Tool } from "../../../gate/define-tool.js";
import { type ReadyTool, readyTool } from "../../../gate/toolbox.js";
import { objectAt } from "../protocol.js";
import type { Door } from "./door.js";

function hintedEffect({ readOnlyHint, destructiveHint, idempotentHint }: JsonObject): Effect {
  if (readOnlyHint === true) return "read";
  if (destructiveHint !== false) return "irreversible";
  return idempotentHint === true ? "idempotent" : "reversible";
}

/** Some servers match keys whatever their case, and would take `Path` for the `path` that the policy judged. */
function lookalikeKey(args: JsonObject, listed: JsonObject): string | undefined {
  const known = Object.keys(objectAt(listed, "inputSchema", "properties"));
  const fold = (key: string): string => key.toUpperCase().toLowerCase();
  const folded = new Set(known.map(fold));
  return Object.keys(args).find((key) => !known.includes(key) && folded.has(fold(key)));
}

/** Reading the message has rounded any 64-bit id, which would now name something else. */
function mayBeRounded(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64;
  return typeof value === "object" && value !== null && Object.values(value).some(mayBeRounded);
}

/** As text, since `digest` refuses half a surrogate pair, which a description that was cut short may hold. */
function inKeyOrder(listed: JsonObject): string {
  return JSON.stringify(listed, (_, value: Json) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

export function ruleName(door: Door, tool: Json | undefined): string {
  return `mcp__${door.name}__${String(tool)}`;
}

/** A listed tool, as the gate needs it. */
export async function prepareTool(
  door: Door,
  listed: JsonObject,
  { trusted, run }: { trusted: boolean; run: Tool<JsonObject>["run"] },
): Promise<ReadyTool> {
  const tool: Tool<JsonObject> = {
    name: ruleName(door, listed.name),
    description: typeof listed.description === "string" ? listed.description.toWellFormed() : undefined,
    version: digest([door.identity, inKeyOrder(listed)]),
    effect: trusted ? hintedEffect(objectAt(listed, "annotations")) : undefined,
    // A connection that has broken would break a second attempt too.
    retry: false,
    precondition: (args) => {
      if (mayBeRounded(args)) return "A whole number in it is too large to pass on exactly. Send it as a string.";
      const key = lookalikeKey(args, listed);
      return key === undefined || `The argument "${key}" differs only in case from one that the tool lists.`;
    },
    run,
  };
  try {
    return await readyTool({ ...tool, input: objectAt(listed, "inputSchema") });
  } catch (error) {
    door.say(`${describeError(error)} Its calls are held as usual, but only the server checks their arguments.`);
    return readyTool(tool);
  }
}
