import type { Grant } from "../core/inbox.js";
import type { ThreadName } from "../core/ledger.js";
import type { GrantPattern } from "../core/policy.js";
import type { GrantRow, SqlValue } from "./rows.js";
import { inList, where } from "./sql.js";
import type { Session, Transaction } from "./store.js";

export interface GrantRecord extends Omit<Grant, "createdAt" | "expiresAt"> {
  threadId: string;
  /** Digest of all that it binds, by which a call finds it. */
  lookup: string;
  pattern?: GrantPattern;
  /** The places that symlinks led to when it was made. A call that is led elsewhere asks again. */
  redirects: string[];
  createdAt: number;
  expiresAt?: number;
}

export interface GrantFilter {
  id?: string;
  owner?: string;
  /** The name of the thread in which it was made. */
  thread?: string;
}

export function grantRow(grant: GrantRecord): GrantRow {
  const { id, lookup, scope, thread, expiresAt = null } = grant;
  return {
    id,
    lookup,
    only_thread: scope === "thread" ? thread : "",
    expires_at: expiresAt,
    data: JSON.stringify(grant),
  };
}

/** Those that have not expired, oldest first. */
async function grants(session: Session, condition: string, values: SqlValue[]): Promise<GrantRecord[]> {
  // Sorting on a sum keeps the planner on the index that the condition names.
  const { rows, now } = await session.select<GrantRow>(
    `SELECT data FROM grants ${condition} ORDER BY seq + 0`,
    ...values,
  );
  return rows.map(({ data }) => JSON.parse(data) as GrantRecord).filter(({ expiresAt = Infinity }) => expiresAt > now);
}

export function findGrants(session: Session, filter: GrantFilter): Promise<GrantRecord[]> {
  const { sql, values } = where({ "id = ?": filter.id, "owner = ?": filter.owner, "thread = ?": filter.thread });
  return grants(session, sql, values);
}

/** Those with one of these lookups that hold in this thread. */
export function lookUpGrants(
  session: Session,
  { owner, thread }: ThreadName,
  lookups: string[],
): Promise<GrantRecord[]> {
  const { sql, values } = inList(lookups);
  return grants(session, `WHERE owner = ? AND lookup ${sql} AND only_thread IN ('', ?)`, [owner, ...values, thread]);
}

/** False if another transaction deleted it first. */
export async function deleteGrant(tx: Transaction, id: string): Promise<boolean> {
  return (await tx.all("DELETE FROM grants WHERE id = ? RETURNING id", id)).length > 0;
}
