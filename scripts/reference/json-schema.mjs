// Describes JSON Schemas in Markdown, for the policy's keys and the HTTP API's bodies.
import { code, linkTo, table } from "./markdown.mjs";

const alternativesOf = (schema) =>
  (schema.anyOf ?? schema.oneOf ?? []).filter(({ required, type }) => type || !required);

/** A schema's type in a few words. A named schema is a link, and an object's own fields are left to `fieldRows`. */
function typeOf(schema) {
  if (schema.$ref) return linkTo(/(?:definitions|schemas)\/(\w+)/.exec(schema.$ref)[1]);
  if (schema.allOf) return typeOf(schema.allOf[0]);
  if ("const" in schema) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(", ");
  const alternatives = alternativesOf(schema).filter(({ type }) => type !== "null");
  const names = [...new Set(alternatives.map(typeOf))];
  if (names[0] === `list of ${names[1]}`) return `one or a ${names[0]}`;
  if (names.length > 0) return names.join(" or ");
  const types = [schema.type ?? "any"].flat().filter((type) => type !== "null");
  return types.map((type) => containerOf(type, schema) ?? type).join(" or ");
}

function containerOf(type, { items, additionalProperties: values }) {
  if (type === "array" && items) return `list of ${typeOf(items)}`;
  if (type === "object" && values && Object.keys(values).length > 0) return `map of ${typeOf(values)}`;
  return undefined;
}

function meaningOf({ description, default: fallback }) {
  const defaulted = fallback !== undefined && `Default: ${code(JSON.stringify(fallback))}.`;
  return [description, defaulted].filter(Boolean).join(" ");
}

/** A row for each field, with those of nested objects under dotted names. */
function fieldRows(schema, path) {
  if (schema.items) return fieldRows(schema.items, path.replace(/\.$/, "[]."));
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    [code(path + name), typeOf(field), schema.required?.includes(name) ? "yes" : "", meaningOf(field)],
    ...fieldRows(field, `${path}${name}.`),
  ]);
  const rows = [
    ...own,
    ...[...alternativesOf(schema), ...(schema.allOf ?? [])].flatMap((each) => fieldRows(each, path)),
  ];
  return rows.filter(([name], index) => rows.findIndex(([other]) => other === name) === index);
}

/** A table of an object's fields, or else its type in a line. */
export function describeSchema(schema) {
  const rows = fieldRows(schema, "");
  if (rows.length === 0)
    return `${typeOf(schema)}.${schema.examples ? ` For example ${schema.examples.map(code).join(", ")}.` : ""}`;
  const headings = ["field", "type", "required", "meaning"];
  const filled = (row) => row.filter((_, column) => rows.some((each) => each[column]));
  return table(filled(headings), rows.map(filled));
}

export const describeNamed = (schemas) =>
  Object.entries(schemas).map(([name, schema]) => [`### ${name}`, schema.description, describeSchema(schema)]);
