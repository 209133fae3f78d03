// A total is a running sum. Each commit that touches it first takes out the shares that have expired, so using a
// budget costs the same however many calls have used it.
import { inList, where } from "./sql.js";
import type { Session, Transaction } from "./store.js";

export interface TotalUsage {
  used: bigint;
  /** By call id, the shares of the calls that were asked about. */
  shares: Map<string, bigint>;
}

export interface TotalRow {
  id: string;
  name: string;
  data: string;
}

/** How each of these totals stands at `now`, in one statement. */
export async function loadTotalUsage(
  session: Session,
  ids: string[],
  callIds: string[],
  now: number,
): Promise<Map<string, TotalUsage>> {
  const [totals, calls] = [inList(ids), inList(callIds)];
  type Row = { kind: "total" | "expired" | "share"; total: string; call_id: string; amount: string; times: number };
  const { rows } = await session.select<Row>(
    `SELECT 'total' AS kind, id AS total, '' AS call_id, used AS amount, 1 AS times FROM budget_totals WHERE id ${totals.sql}
     UNION ALL SELECT 'expired', total, '', amount, count(*) FROM budget_shares
       WHERE total ${totals.sql} AND expires_at <= ? GROUP BY total, amount
     UNION ALL SELECT 'share', total, call_id, amount, 1 FROM budget_shares
       WHERE total ${totals.sql} AND call_id ${calls.sql} AND expires_at + 0 > ?`,
    ...totals.values,
    ...[...totals.values, now],
    ...[...totals.values, ...calls.values, now],
  );
  const usages = new Map(ids.map((id): [string, TotalUsage] => [id, { used: 0n, shares: new Map() }]));
  for (const { kind, total, call_id, amount, times } of rows) {
    const usage = usages.get(total) as TotalUsage;
    if (kind === "share") usage.shares.set(call_id, BigInt(amount));
    else usage.used += BigInt(amount) * BigInt(kind === "total" ? 1 : -times);
  }
  return usages;
}

export async function newestShares(
  session: Session,
  total: string,
  now: number,
  limit: number,
): Promise<{ call_id: string; amount: string }[]> {
  const sql =
    "SELECT call_id, amount FROM budget_shares WHERE total = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT ?";
  return (await session.select<{ call_id: string; amount: string }>(sql, total, now, limit)).rows;
}

/** Those that have not expired, most recently used first. */
export async function findTotals(
  session: Session,
  filter: { name?: string; idPrefix?: string; now: number; limit: number },
): Promise<TotalRow[]> {
  const { sql, values } = where({
    "expires_at > ? AND used <> '0'": filter.now,
    "name = ?": filter.name,
    // Ids are hex, so "g" sorts after every continuation.
    "id >= ?": filter.idPrefix,
    "id < ?": filter.idPrefix && `${filter.idPrefix}g`,
  });
  const query = `SELECT id, name, data FROM budget_totals ${sql} ORDER BY used_at DESC, id LIMIT ?`;
  return (await session.select<TotalRow>(query, ...values, filter.limit)).rows;
}

export async function lockTotal(tx: Transaction, id: string): Promise<TotalRow | undefined> {
  return (await tx.lock<TotalRow>("SELECT id, name, data FROM budget_totals WHERE id = ?", id))[0];
}

/** Takes its shares with it. */
export function deleteTotal(tx: Transaction, id: string): Promise<void> {
  return tx.run("DELETE FROM budget_totals WHERE id = ?", id);
}

export function eraseExpiredTotals(tx: Transaction): Promise<void> {
  return tx.run("DELETE FROM budget_totals WHERE expires_at <= ?", tx.now);
}
