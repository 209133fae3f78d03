import { isJsonObject, type Json, mapValues, ownValue } from "../../core/json.js";

function mayBeLeftOut(schema: Json | undefined): boolean {
  if (!isJsonObject(schema)) return false;
  const branches = Array.isArray(schema.anyOf) ? schema.anyOf : [];
  return "default" in schema || [schema.type].flat().includes("null") || branches.some(mayBeLeftOut);
}

/**
 * The SDK keeps only the strict form of a tool's schema, in which an optional argument is required and nullable.
 * Its own parsing still accepts a call without one, and so must the gate.
 */
export function withOptionals(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withOptionals);
  if (!isJsonObject(schema)) return schema;
  const relaxed = mapValues(schema, withOptionals);
  const { required, properties } = schema;
  if (!Array.isArray(required)) return relaxed;
  return { ...relaxed, required: required.filter((name) => !mayBeLeftOut(ownValue(properties, String(name)))) };
}
