// What a JSON Schema says about one value, as far as a form needs to know. The server judges the edit itself.
import { isJsonObject, type Json, type JsonObject, ownValue, sameJson } from "../core/json.js";

export interface FieldSchema {
  /** The schema without its `$ref`, or the branch of its union that fits the value. */
  schema: JsonObject;
  /** The value's own type, else the schema's only one besides null. */
  type?: string;
  nullable: boolean;
  /** Its only possible values, where it lists them. */
  choices: Json[];
}

function dereferenced(root: JsonObject, schema: Json | undefined): JsonObject {
  if (!isJsonObject(schema)) return {};
  if (typeof schema.$ref !== "string" || !/^#(\/|$)/.test(schema.$ref)) return schema;
  const target = schema.$ref.split("/").slice(1).reduce<Json | undefined>(ownValue, root);
  return isJsonObject(target) ? { ...target, ...schema } : schema;
}

function typesOf({ type }: JsonObject): string[] {
  return [type ?? []].flat().map((name) => (name === "integer" ? "number" : String(name)));
}

function listedIn(schema: JsonObject): Json[] {
  if (Array.isArray(schema.enum)) return schema.enum;
  return schema.const === undefined ? [] : [schema.const];
}

/** Whether the value has the branch's type, and the constants that tell a tagged union's branches apart. */
function fits(branch: JsonObject, value: Json, type: string): boolean {
  const tags = Object.entries(isJsonObject(branch.properties) ? branch.properties : {});
  const isContradicted = ([name, inner]: [string, Json]): boolean =>
    isJsonObject(inner) && inner.const !== undefined && !sameJson(inner.const, ownValue(value, name));
  return typesOf(branch).includes(type) && !tags.some(isContradicted);
}

export function fieldSchema(root: JsonObject, given: Json | undefined, value: Json | undefined): FieldSchema {
  const whole = dereferenced(root, given);
  const union = whole.anyOf ?? whole.oneOf;
  const all = Array.isArray(union) ? union.map((each) => ({ ...whole, ...dereferenced(root, each) })) : [whole];
  const nullable =
    value === null || all.some((each) => typesOf(each).includes("null") || listedIn(each).includes(null));
  const branches = all.filter((each) => each.type !== "null");

  const declared = [...new Set(branches.flatMap(typesOf))].filter((name) => name !== "null");
  const own = value === undefined || value === null ? undefined : Array.isArray(value) ? "array" : typeof value;
  const type = own ?? (declared.length === 1 ? declared[0] : undefined);
  const schema =
    (branches.length === 1 ? branches[0] : branches.find((each) => own && fits(each, value ?? null, own))) ?? whole;

  const isListed = branches.length > 0 && branches.every((each) => listedIn(each).length > 0);
  const listed = isListed
    ? branches.flatMap(listedIn).filter((each) => each !== null)
    : type === "boolean"
      ? [true, false]
      : [];
  const choices = own === undefined || listed.some((each) => sameJson(each, value)) ? listed : [];
  return { schema, type, nullable, choices };
}
