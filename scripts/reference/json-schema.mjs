// Describes JSON Schemas in Markdown, for the policy's keys and the HTTP API's bodies.
import { code, linkTo, table } from "./markdown.mjs";

const alternativesOf = (schema) =>
  (schema.anyOf ?? schema.oneOf ?? []).filter(({ required, type }) => type || !required);

/** A schema's type in a few words. A named schema is a link, and an object's own fields are left to `fieldRows`. */
function typeOf(schema) {
  if (schema.$ref) return linkTo(/(?:definitions|schemas)\/(\w+)$/.exec(schema.$ref)[1]);
  if (schema.allOf) return typeOf(schema.allOf[0]) + [schema, ...schema.allOf].map(restrictionOf).join("");
  if ("const" in schema) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(", ");
  const alternatives = alternativesOf(schema).filter(({ type }) => type !== "null");
  const names = [...new Set(alternatives.map(typeOf))];
  if (names[0] === `list of ${names[1]}`) return `one or a ${names[0]}`;
  if (names.length > 0) return names.join(" or ");
  const types = [schema.type ?? "any"].flat().filter((type) => type !== "null");
  return types.map((type) => containerOf(type, schema) ?? type).join(" or ");
}

/** Which of a named object's fields may be used here. */
function restrictionOf({ propertyNames: names }) {
  if (names?.enum) return ` with only ${names.enum.map(code).join(", ")}`;
  return names?.not?.enum ? ` without ${names.not.enum.map(code).join(", ")}` : "";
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

/** An object that comes in several forms, as one with the fields of them all. */
function joined(forms) {
  const names = [...new Set(forms.flatMap(({ properties }) => Object.keys(properties)))];
  const fieldOf = (name) => {
    const fields = forms.flatMap(({ properties }) => properties[name] ?? []);
    if (new Set(fields.map(typeOf)).size === 1) return fields[0];
    return { description: fields[0].description, anyOf: fields };
  };
  const requiredIn = (name) => (form) => form.required?.includes(name);
  return {
    properties: Object.fromEntries(names.map((name) => [name, fieldOf(name)])),
    required: names.filter((name) => forms.every(requiredIn(name))),
    requiredInSome: names.filter((name) => forms.some(requiredIn(name))),
  };
}

function needOf({ required, requiredInSome }, name) {
  if (required?.includes(name)) return "yes";
  return requiredInSome?.includes(name) ? "in some forms" : "";
}

/** A row for each field, with those of nested objects under dotted names. */
function fieldRows(schema, path) {
  if (schema.items) return fieldRows(schema.items, path.replace(/\.$/, "[]."));
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    [code(path + name), typeOf(field), needOf(schema, name), meaningOf(field)],
    ...fieldRows(field, `${path}${name}.`),
  ]);
  const alternatives = alternativesOf(schema);
  const inner = [
    ...alternatives.filter(({ properties }) => !properties),
    ...(alternatives.length > 0 ? [joined(alternatives.filter(({ properties }) => properties))] : []),
    ...(schema.allOf ?? []),
  ];
  const rows = [...own, ...inner.flatMap((each) => fieldRows(each, path))];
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
