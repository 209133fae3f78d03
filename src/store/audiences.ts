// Who sees a call, a request or a round. One that has no rows here is seen by its owner and by admins.
import { type Condition, where } from "./sql.js";
import type { Transaction } from "./store.js";

/** Stands for the owner and the admins among the members of an audience. No name is blank. */
export const OWNER_OR_ADMIN = "";

/** The person or program that a query is for. */
export type Viewer =
  | { kind: "person"; name: string; groups: string[]; admin: boolean }
  /** Sees all of one owner's, or with no owner, everything. */
  | { kind: "program"; owner?: string };

export const SEES_ALL: Viewer = { kind: "program" };

export async function loadAudience(tx: Transaction, subject: string): Promise<string[]> {
  const rows = await tx.all<{ member: string }>("SELECT member FROM audiences WHERE subject = ?", subject);
  return rows.length > 0 ? rows.map((row) => row.member) : [OWNER_OR_ADMIN];
}

export function isInAudience(viewer: Viewer, members: string[], owner: string): boolean {
  if (viewer.kind === "program") return (viewer.owner ?? owner) === owner;
  const { name, groups, admin } = viewer;
  return members.some((member) =>
    member === OWNER_OR_ADMIN ? admin || name === owner : member === name || groups.includes(member),
  );
}

/** `isInAudience` in SQL, given the columns that hold a row's subject and its owner. */
export function seenBy(viewer: Viewer, subject: string, owner: string): Condition {
  if (viewer.kind === "program") {
    return viewer.owner === undefined ? { sql: "1 = 1", values: [] } : { sql: `${owner} = ?`, values: [viewer.owner] };
  }
  const names = [viewer.name, ...viewer.groups];
  const rows = `SELECT 1 FROM audiences WHERE subject = ${subject}`;
  const named = `EXISTS (${rows} AND member IN (${names.map(() => "?").join(", ")}))`;
  const unrouted = `(NOT EXISTS (${rows}) OR EXISTS (${rows} AND member = '${OWNER_OR_ADMIN}'))`;
  return viewer.admin
    ? { sql: `(${unrouted} OR ${named})`, values: names }
    : { sql: `((${owner} = ? AND ${unrouted}) OR ${named})`, values: [viewer.name, ...names] };
}

/** A WHERE clause that also holds a condition from `seenBy`. */
export function whereSeen(seen: Condition, conditions: Parameters<typeof where>[0]): Condition {
  const { sql, values } = where(conditions);
  return { sql: `${sql ? `${sql} AND` : "WHERE"} ${seen.sql}`, values: [...values, ...seen.values] };
}
