import type { SqlValue } from "./store.js";

/** A WHERE clause from the conditions whose value is given. Each condition has at most one `?`. */
export function where(conditions: Record<string, SqlValue | true | undefined>): { sql: string; values: SqlValue[] } {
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
