// The form for editing a call: a tree of fields, made from its schema, its arguments and what has been typed.
import { isJsonObject, type Json, type JsonObject, ownValue } from "../core/json.js";
import type { CallCard } from "../core/request.js";
import { inertJson } from "../text/visible.js";
import { fieldSchema } from "./field-schema.js";

/**
 * What a person has done to one field. Text is what they typed, which for a list or a group is its JSON. A list's
 * `items` are the original indexes of those that stay, and higher numbers for those that were added.
 */
export type Typing = string | { set: "absent" | "null" | "present" } | { items: number[] };

/** By the fields' keys. A field that is not here is untouched. */
export type Typed = Record<string, Typing>;

export interface Field {
  /** It stays the same when an earlier item of a list is removed. */
  key: string;
  /** Where its value goes in the edited arguments. */
  path: (string | number)[];
  kind: "command" | "text" | "number" | "choice" | "group" | "list" | "json";
  state: "present" | "absent" | "null";
  /** As the call has it. */
  value?: Json;
  /** What its box shows. A choice's is JSON. */
  text: string;
  touched: boolean;
  optional: boolean;
  nullable: boolean;
  hint?: string;
  choices: Json[];
  /** A group's fields, or a list's items. */
  children: Field[];
}

/** Past these, a value is edited as JSON. The depth also ends a schema that refers to itself. */
const DEEPEST = 6;
const MAX_CHILDREN = 50;
const MAX_FIELDS = 400;

const KINDS: Record<string, Field["kind"]> = { string: "text", number: "number", object: "group", array: "list" };

/** Where a field is in the arguments as they were, and as they will be. */
interface Place {
  origin: (string | number)[];
  path: (string | number)[];
}

function stateOf(typing: Typing | undefined, value: Json | undefined): Field["state"] {
  if (typing === undefined) return value === undefined ? "absent" : value === null ? "null" : "present";
  return typeof typing === "object" && "set" in typing ? typing.set : "present";
}

function namesIn(schema: JsonObject, value: Json | undefined): string[] {
  return [...new Set([schema.properties, value].flatMap((each) => (isJsonObject(each) ? Object.keys(each) : [])))];
}

function indexesIn(typing: Typing | undefined, value: Json | undefined): number[] {
  if (typeof typing === "object" && "items" in typing) return typing.items;
  return Array.isArray(value) ? [...value.keys()] : [];
}

export function fieldsOf({ schema: root = {}, args, editable, commandArgument }: CallCard, typed: Typed = {}): Field[] {
  let room = MAX_FIELDS;

  const membersOf = (parent: JsonObject, values: Json | undefined, names: string[], above: Place): Field[] =>
    names.map((name) => {
      const value = ownValue(values, name);
      const required = Array.isArray(parent.required) && parent.required.includes(name);
      const optional = !required && (value === undefined || isJsonObject(parent.properties) || above.path.length > 0);
      const place = { origin: [...above.origin, name], path: [...above.path, name] };
      return fieldAt(place, ownValue(parent.properties, name) ?? parent.additionalProperties, value, optional);
    });

  const itemsOf = (list: JsonObject, values: Json | undefined, indexes: number[], above: Place): Field[] =>
    indexes.map((index, position) => {
      const originals = Array.isArray(values) ? values : [];
      const place = { origin: [...above.origin, index], path: [...above.path, position] };
      const tuple = [list.prefixItems, list.items].find(Array.isArray);
      // Where the schema is silent, a new item is taken to be like the first.
      const like = { type: typeof (originals[0] ?? "") };
      return fieldAt(place, tuple?.[position] ?? list.items ?? like, originals[index], false);
    });

  function fieldAt(place: Place, given: Json | undefined, value: Json | undefined, optional: boolean): Field {
    const { schema, type = "", nullable, choices } = fieldSchema(root, given, value);
    const key = JSON.stringify(place.origin);
    const typing = typed[key];
    const state = stateOf(typing, value);
    let kind = choices.length > 0 ? "choice" : (KINDS[type] ?? "json");
    if (kind === "text" && key === JSON.stringify([commandArgument])) kind = "command";

    const names = kind === "group" ? namesIn(schema, value) : [];
    if (kind === "group" || kind === "list") {
      // By the size that it came with, so that adding an item never turns a list into JSON.
      const size = Array.isArray(value) ? value.length : names.length;
      const isTooLarge = place.path.length >= DEEPEST || size > Math.min(MAX_CHILDREN, room);
      if (isTooLarge || typeof typing === "string" || (kind === "group" && size === 0)) kind = "json";
      else if (value !== undefined) room -= size;
    }
    const isOpen = state === "present";
    const children =
      isOpen && kind === "group"
        ? membersOf(schema, value, names, place)
        : itemsOf(schema, value, isOpen && kind === "list" ? indexesIn(typing, value) : [], place);

    const isBlank = !isOpen || value === undefined || value === null || kind === "group" || kind === "list";
    const written = isBlank
      ? ""
      : kind === "text" || kind === "command"
        ? String(value)
        : inertJson(value, kind === "json" ? 2 : undefined);
    const text = typeof typing === "string" ? typing : written;
    const hint = typeof schema.description === "string" ? schema.description : undefined;
    const touched = typing !== undefined;
    return { key, path: place.path, kind, state, value, text, touched, optional, nullable, hint, choices, children };
  }

  // Without a schema, `editable` lists every name under which some host passes the command or the path.
  const names = Object.keys(root).length > 0 ? editable : editable.filter((name) => Object.hasOwn(args, name));
  return membersOf(fieldSchema(root, root, args).schema, args, names, { origin: [], path: [] });
}

export function originalPathOf(key: string): (string | number)[] {
  return JSON.parse(key);
}

function indexOf(item: Field): number {
  return originalPathOf(item.key).at(-1) as number;
}

/** What was typed in and under a field is forgotten. */
function without(typed: Typed, { key }: Field): Typed {
  const isInside = (each: string): boolean => each === key || each.startsWith(`${key.slice(0, -1)},`);
  return Object.fromEntries(Object.entries(typed).filter(([each]) => !isInside(each)));
}

export function withTyping(typed: Typed, field: Field, typing: Typing): Typed {
  return { ...without(typed, field), [field.key]: typing };
}

export function withItemAdded(typed: Typed, list: Field): Typed {
  const indexes = list.children.map(indexOf);
  const next = Math.max(Array.isArray(list.value) ? list.value.length : 0, ...indexes.map((index) => index + 1));
  const item = JSON.stringify([...originalPathOf(list.key), next]);
  return { ...typed, [list.key]: { items: [...indexes, next] }, [item]: { set: "present" } };
}

export function withItemRemoved(typed: Typed, list: Field, item: Field): Typed {
  return { ...without(typed, item), [list.key]: { items: list.children.filter((each) => each !== item).map(indexOf) } };
}

/** Leaves out whatever was typed in a secret argument, or in JSON that may hold one. */
export function withoutSecrets(typed: Typed, secrets: readonly string[] = []): Typed {
  const mayHoldSecret = (key: string): boolean => {
    const name = `${originalPathOf(key)
      .filter((step) => typeof step === "string")
      .join(".")}.`;
    return secrets.some((secret) => name.startsWith(`${secret}.`) || `${secret}.`.startsWith(name));
  };
  return Object.fromEntries(
    Object.entries(typed).filter(([key, typing]) => typeof typing !== "string" || !mayHoldSecret(key)),
  );
}
