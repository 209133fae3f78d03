import { isJsonObject, type Json, type JsonObject, ownValue } from "../core/json.js";
import type { Issue } from "./issues.js";

function resolveRef(root: JsonObject, ref: Json | undefined): Json | undefined {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  const keys = decodeURIComponent(ref).split("/").slice(1);
  return keys.reduce<Json | undefined>(
    (at, key) => ownValue(at, key.replaceAll("~1", "/").replaceAll("~0", "~")),
    root,
  );
}

/** The schemas, and all that they refer to or branch into. */
function alternatives(root: JsonObject, schemas: (Json | undefined)[]): JsonObject[] {
  const found = new Set(schemas.filter(isJsonObject));
  // A set's iterator also visits what is added meanwhile, and a cycle adds nothing.
  for (const schema of found) {
    const branches = [schema.allOf, schema.anyOf, schema.oneOf, schema.then, schema.else].flat();
    for (const next of [resolveRef(root, schema.$ref), ...branches]) if (isJsonObject(next)) found.add(next);
  }
  return [...found];
}

function namesIn(schemas: JsonObject[]): string[] {
  return [...new Set(schemas.flatMap(({ properties }) => (isJsonObject(properties) ? Object.keys(properties) : [])))];
}

/** The top-level arguments that a schema names. */
export function listedKeys(schema: JsonObject): string[] {
  return namesIn(alternatives(schema, [schema]));
}

/**
 * Whether a schema rules out a dotted path such as `card.number`, which reaches through arrays. Where it names no key
 * at all, any may occur.
 */
export function lacksPath(root: JsonObject, path: string, schemas: (Json | undefined)[] = [root]): boolean {
  const options = new Set(alternatives(root, schemas));
  for (const { items, prefixItems } of options) {
    for (const item of alternatives(root, [items, prefixItems].flat())) options.add(item);
  }
  const names = namesIn([...options]);
  const inner = (name: string): (Json | undefined)[] =>
    [...options].map(({ properties }) => ownValue(properties, name));
  const leadsOn = (name: string): boolean =>
    path.startsWith(`${name}.`) && !lacksPath(root, path.slice(name.length + 1), inner(name));
  if (names.some((name) => name === path || leadsOn(name))) return false;
  // A nested object that takes further keys may hold it. At the top, an unlisted secret is taken for a misspelling.
  const takesMore = ({ additionalProperties, patternProperties }: JsonObject): boolean =>
    Boolean(additionalProperties || patternProperties);
  if (schemas[0] !== root && [...options].some(takesMore)) return false;
  const isScalar = ({ type }: JsonObject): boolean => typeof type === "string" && type !== "object" && type !== "array";
  return names.length > 0 || (options.size > 0 && [...options].every(isScalar));
}

/**
 * The keys that an edit adds and the schema does not list, even where it tolerates extras. A nested object whose
 * schema names no key at all is a map, such as a set of headers, and may take any.
 */
export function unlistedKeys(root: JsonObject, edit: JsonObject, before: JsonObject): Issue[] {
  const visit = (schemas: (Json | undefined)[], value: Json, old: Json | undefined, path: Issue["path"]): Issue[] => {
    if (typeof value !== "object" || value === null) return [];
    const options = alternatives(root, schemas);
    if (Array.isArray(value)) {
      return value.flatMap((item, index) => {
        const itemSchemas = options.flatMap(({ prefixItems, items }) =>
          [prefixItems, items].map((schema) => (Array.isArray(schema) ? schema[index] : schema)),
        );
        return visit(itemSchemas, item, Array.isArray(old) ? old[index] : undefined, [...path, index]);
      });
    }
    const names = new Set(namesIn(options));
    const isMap = names.size === 0 && path.length > 0;
    return Object.entries(value).flatMap(([key, inner]) => {
      if (!isMap && !names.has(key) && ownValue(old, key) === undefined) {
        return [{ path: [...path, key], message: "is not an argument that the tool's schema lists" }];
      }
      const keySchemas = options.map((schema) => ownValue(schema.properties, key) ?? schema.additionalProperties);
      return visit(keySchemas, inner, ownValue(old, key), [...path, key]);
    });
  };
  return visit([root], edit, before, []);
}
