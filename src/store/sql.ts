// Building statements that both databases accept.
import { HoldpointError } from "../core/errors.js";
import type { SqlValue } from "./rows.js";

export interface Condition {
  sql: string;
  values: SqlValue[];
}

/** A WHERE clause from the conditions whose value is given. Each condition has at most one `?`. */
export function where(conditions: Record<string, SqlValue | true | undefined>): Condition {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return {
    sql: given.length > 0 ? `WHERE ${given.map(([condition]) => condition).join(" AND ")}` : "",
    values: given.map(([, value]) => value).filter((value) => value !== true) as SqlValue[],
  };
}

/** The parameter for `LIMIT ?`. */
export function limitOrAll(limit: number | undefined): number {
  return limit ?? 2 ** 31 - 1;
}

export function placeholders(values: readonly unknown[]): string {
  return values.map(() => "?").join(", ");
}

/** Fills a list up to a power of two, so that few different statements need preparing. */
export function padded<Item>(given: readonly Item[], filler: Item): Item[] {
  const length = 2 ** Math.ceil(Math.log2(Math.max(given.length, 1)));
  return Array.from({ length }, (_, index) => given[index] ?? filler);
}

/** An `IN (…)` list. */
export function inList(given: readonly string[]): Condition {
  const values = padded<SqlValue>(given, null);
  return { sql: `IN (${placeholders(values)})`, values };
}

/** The parameter for `LIKE ? ESCAPE '!'` that finds this text at the start. */
export function startingWith(text: string): string {
  return `${text.replace(/[!%_]/g, "!$&")}%`;
}

/** The parameter for `LIKE ? ESCAPE '!'` that finds this text anywhere. */
export function containing(text: string): string {
  return `%${startingWith(text)}`;
}

/**
 * Refuses text that would not come back as it went in: one database cuts it at a NUL and the other fails, and both
 * replace a lone surrogate. JSON escapes the two, so whatever is stored as JSON passes.
 */
export function checkParameters(parameters: SqlValue[]): SqlValue[] {
  if (parameters.some((value) => typeof value === "string" && (value.includes("\0") || !value.isWellFormed()))) {
    throw new HoldpointError("invalid_input", "A name or id holds a NUL or a lone surrogate, which cannot be stored.");
  }
  return parameters;
}
