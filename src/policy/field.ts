import { isJsonObject } from "../core/json.js";
import type { PolicySource } from "../core/policy.js";
import { type Document, type Path, policyError } from "./document.js";
import { Mistake, suggest } from "./mistake.js";

/** A value in a policy, which knows where it stands. */
export interface Field {
  source: PolicySource;
  document: Document;
  path: Path;
  value: unknown;
}

export function lineOf({ document, path }: Field): number | undefined {
  return document.lineOf(path);
}

export function refuse(field: Field, message: string): never {
  const line = lineOf(field);
  const where = line === undefined && field.path.length > 0 ? `in ${field.path.join(".")}, ` : "";
  throw policyError(field.source, line, where + message);
}

/** Gives a `Mistake` that `read` throws its place. */
export function within<T>(field: Field, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Mistake) refuse(field, error.message);
    throw error;
  }
}

function nameOf({ path }: Field): string {
  return path.findLast((step) => typeof step === "string") ?? "a policy";
}

function inner(field: Field, step: string | number, value: unknown): Field {
  return { ...field, path: [...field.path, step], value };
}

export function entriesOf(field: Field): [string, Field][] {
  if (field.value === null) return [];
  if (!isJsonObject(field.value)) refuse(field, `${nameOf(field)} must be a map, with lines of the form key: value`);
  return Object.entries(field.value).map(([key, value]) => [key, inner(field, key, value)]);
}

/** A map that has only these keys. */
export function fieldsOf<Key extends string>(field: Field, keys: readonly Key[]): Partial<Record<Key, Field>> {
  const entries = entriesOf(field);
  for (const [key, each] of entries) {
    if ((keys as readonly string[]).includes(key)) continue;
    if (key.includes("("))
      refuse(each, `"${key}" is read as a key. Start a rule with "- ", and put it in quotes if it holds ": "`);
    refuse(each, `"${key}" is not a key here. ${suggest(key, keys)}`);
  }
  return Object.fromEntries(entries) as Partial<Record<Key, Field>>;
}

/** A list may be missing, empty, or written as its one item. A dash with nothing after it is passed over. */
export function itemsOf(field: Field | undefined): Field[] {
  if (!field) return [];
  const items = Array.isArray(field.value) ? field.value.map((value, index) => inner(field, index, value)) : [field];
  return items.filter(({ value }) => value !== null);
}

export function textOf(field: Field): string {
  if (typeof field.value === "string" && field.value.trim() !== "") return field.value.trim();
  const empty = field.value === null || typeof field.value === "string";
  return refuse(
    field,
    `${nameOf(field)} ${empty ? "is empty. Fill it in or remove it" : "must be text. Put one value there, in quotes"}`,
  );
}

export function choiceOf<Choice extends string>(field: Field, choices: readonly Choice[]): Choice {
  const text = textOf(field);
  return (
    choices.find((choice) => choice === text) ??
    refuse(field, `"${text}" is not a value of ${nameOf(field)}. ${suggest(text, choices)}`)
  );
}
