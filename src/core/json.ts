export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Equal as JSON: the order of keys means nothing. */
export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => sameJson(x, b[i]));
  if (!isJsonObject(a) || !isJsonObject(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((k) => Object.hasOwn(b, k) && sameJson(a[k], b[k]));
}

/** An object's own value for `key`, never its prototype's. */
export function ownValue(container: Json | undefined, key: string): Json | undefined {
  return isJsonObject(container) && Object.hasOwn(container, key) ? container[key] : undefined;
}

export function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** An object's own list for `key`, or an empty one. */
export function listAt(container: Json | undefined, key: string): Json[] {
  const found = ownValue(container, key);
  return Array.isArray(found) ? found : [];
}

/** A deep copy of JSON-like data, in a fraction of the time that `structuredClone` takes. */
export function copyJson<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson) as Value;
  // Spreading keeps a key named `__proto__` as an ordinary one, and assigning to it then does too.
  const copy = { ...value };
  for (const key in copy) copy[key] = copyJson(copy[key]);
  return copy;
}
