// A call's arguments as text inputs, one each, so that one that nobody touches never comes back from Slack's copy.
import { isJsonObject, type Json, ownValue } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../core/limits.js";
import type { CallCard } from "../../core/request.js";
import { MASK } from "../../core/secrets.js";
import { parseJsonText } from "../../schema/plain-json.js";
import { inertJson, visibleLines } from "../../text/visible.js";

export const INPUT_CHARACTERS = 3000;

/** What Slack or a keyboard may rewrite: emoji into their names, entities, the start of a link or a mention. */
const REWRITTEN =
  /[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]|\u20e3|&(?=#?\w+;)|<(?=[!@#]|\w+:)/gu;

export interface Field {
  /** Its block's id. */
  id: string;
  name: string;
  /** Text is the value itself. */
  form: "text" | "json";
  /** Empty where the call lacks the argument. */
  initial: string;
}

function survivesAsText(text: string): boolean {
  const isUnchanged = text !== "" && text === text.trim().normalize() && text.search(REWRITTEN) < 0;
  return isUnchanged && visibleLines(text).join("\n") === text;
}

function escapedJson(value: Json): string {
  const json = inertJson(value, 2);
  return json.replace(
    json === json.normalize() ? REWRITTEN : new RegExp(`${REWRITTEN.source}|[^\\n -~]`, "gu"),
    (found) =>
      found
        .split("")
        .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
        .join(""),
  );
}

function contentOf(call: CallCard, name: string): Pick<Field, "form" | "initial"> {
  const value = ownValue(call.args, name);
  if (value === undefined) {
    const schema = ownValue(call.schema?.properties, name);
    return { form: isJsonObject(schema) && schema.type === "string" ? "text" : "json", initial: "" };
  }
  const isText = typeof value === "string" && survivesAsText(value);
  return isText ? { form: "text", initial: value } : { form: "json", initial: escapedJson(value) };
}

/** A secret gets none, so that nobody types one into Slack. Nor does a value that is too long for an input. */
export function fieldsOf(call: CallCard): Field[] {
  return call.editable
    .map((name, index) => ({ id: `${call.id}.${index}`, name, ...contentOf(call, name) }))
    .filter(({ initial }) => initial !== MASK && initial.length <= INPUT_CHARACTERS);
}

/** Undefined for an empty input, which leaves the argument out. Throws where JSON was wanted and not given. */
export function parseField({ form }: Field, typed: string): Json | undefined {
  if (typed.trim() === "") return undefined;
  return form === "text" ? typed : parseJsonText(typed, DEFAULT_LIMITS);
}
