import { isJsonObject, type Json, type JsonObject, mapValues, ownValue, sameJson } from "./json.js";

export const MASK = "[secret]";

/** A secret's new value. `twin` is the value at the same place in a second set of arguments. */
type Replace = (secret: Json, twin: Json | undefined) => Json;

function replaceAt(value: Json, twin: Json | undefined, name: string, replace: Replace): Json {
  if (Array.isArray(value)) {
    return value.map((item, i) => replaceAt(item, Array.isArray(twin) ? twin[i] : undefined, name, replace));
  }
  if (!isJsonObject(value)) return value;
  return mapValues(value, (inner, key) => {
    if (key === name) return replace(inner, ownValue(twin, key));
    if (!name.startsWith(`${key}.`)) return inner;
    return replaceAt(inner, ownValue(twin, key), name.slice(key.length + 1), replace);
  });
}

export function replaceSecrets(args: JsonObject, names: string[], replace: Replace, twin?: JsonObject): JsonObject {
  return names.reduce((current, name) => replaceAt(current, twin, name, replace) as JsonObject, args);
}

export function maskSecrets(args: JsonObject, names: string[]): JsonObject {
  return replaceSecrets(args, names, () => MASK);
}

export function holdsSecret(argument: string, names: string[]): boolean {
  return names.some((name) => name === argument || name.startsWith(`${argument}.`));
}

/** Those of these secrets whose values differ. Undefined if none does. */
export function changedSecrets(before: JsonObject, after: JsonObject, names: string[]): string[] | undefined {
  const valuesIn = (args: JsonObject, name: string): Json[] => {
    const found: Json[] = [];
    replaceSecrets(args, [name], (secret) => found.push(secret));
    return found;
  };
  const changed = names.filter((name) => !sameJson(valuesIn(before, name), valuesIn(after, name)));
  return changed.length > 0 ? changed : undefined;
}

function leaves(value: Json): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leaves) : [];
}

/** The text of each secret in these arguments, to be scrubbed from whatever may echo it. */
export function secretTexts(args: JsonObject, names: string[]): string[] {
  const found: Json[] = [];
  replaceSecrets(args, names, (secret) => found.push(secret));
  const spellings = leaves(found)
    .filter((text) => text !== "")
    .flatMap((text) => [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text)]);
  return [...new Set(spellings)];
}

/**
 * For errors, previews and outputs. Never for other arguments: a model could hide a command from its
 * approver by passing the same text as a secret.
 */
export function scrubText(text: string, secrets: string[]): string {
  const present = secrets.filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  if (present.length === 0) return text;
  // Split first and join last, so that one secret is never found inside another's mask.
  return present.reduce((pieces, secret) => pieces.flatMap((piece) => piece.split(secret)), [text]).join(MASK);
}

export function scrubJson(value: Json, secrets: string[]): Json {
  if (secrets.length === 0) return value;
  if (typeof value === "string") return scrubText(value, secrets);
  if (typeof value === "number") return secrets.includes(String(value)) ? MASK : value;
  if (Array.isArray(value)) return value.map((item) => scrubJson(item, secrets));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([k, v]) => [scrubText(k, secrets), scrubJson(v, secrets)]));
}
