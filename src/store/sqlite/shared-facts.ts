// The part of a commit that concerns what many rounds share: budgets, pauses and passages. postgres/shared-facts.ts does the same.

import type { Change } from "../change.js";
import { forgetOldest } from "../passages.js";
import type { TotalChange } from "../rows.js";
import { inList } from "../sql.js";
import type { Connection } from "./connection.js";

/** The total without the shares that have expired. */
function usedAt(connection: Connection, id: string, now: number): bigint {
  const [total] = connection.all<{ used: string }>("SELECT used FROM budget_totals WHERE id = ?", id);
  const sql = "SELECT amount, count(*) AS times FROM budget_shares WHERE total = ? AND expires_at <= ? GROUP BY amount";
  return connection
    .all<{ amount: string; times: number }>(sql, id, now)
    .reduce((used, { amount, times }) => used - BigInt(amount) * BigInt(times), BigInt(total?.used ?? 0));
}

function shareOf(connection: Connection, total: string, call: string, now: number): string | undefined {
  const sql = "SELECT amount FROM budget_shares WHERE total = ? AND call_id = ? AND expires_at > ?";
  return connection.all<{ amount: string }>(sql, total, call, now)[0]?.amount;
}

export function sharedFactsHold(
  connection: Connection,
  { now, thread, totals = [], unpaused, awaitedPause }: Change,
  hasPauses: boolean,
): boolean {
  const hasPause = (condition: string, ...values: (string | number | null)[]): boolean =>
    connection.all(`SELECT 1 FROM pauses WHERE ${condition}`, ...values).length > 0;
  if (unpaused && hasPauses) {
    const agents = inList(["", ...unpaused]);
    if (hasPause(`owner IN ('', ?) AND agent ${agents.sql}`, thread.owner, ...agents.values)) return false;
  }
  if (awaitedPause && !hasPause("owner = ? AND agent = ?", awaitedPause.owner, awaitedPause.agent)) return false;
  return totals.every(
    ({ id, atMost, held }) =>
      (atMost === null || usedAt(connection, id, now) <= BigInt(atMost)) &&
      held.every((call) => shareOf(connection, id, call, now) !== undefined),
  );
}

function writeTotal(connection: Connection, { id, name, data, shares }: TotalChange, now: number): void {
  let used = usedAt(connection, id, now);
  for (const { call, amount } of shares) used += BigInt(amount ?? 0) - BigInt(shareOf(connection, id, call, now) ?? 0);
  connection.run(
    `INSERT INTO budget_totals (id, name, used, used_at, expires_at, data) VALUES (?, ?, ?, ?, ?, coalesce(?, '{}'))
     ON CONFLICT (id) DO UPDATE SET used = excluded.used, used_at = excluded.used_at,
       expires_at = max(expires_at, excluded.expires_at), data = coalesce(?, data)`,
    ...[id, name, String(used), now, Math.max(...shares.map((share) => share.expires_at)), data, data],
  );
  connection.run("DELETE FROM budget_shares WHERE total = ? AND expires_at <= ?", id, now);
  for (const { call, amount, expires_at } of shares) {
    connection.run("DELETE FROM budget_shares WHERE total = ? AND call_id = ?", id, call);
    const sql = "INSERT INTO budget_shares (total, call_id, amount, expires_at) VALUES (?, ?, ?, ?)";
    if (amount !== null) connection.run(sql, id, call, amount, expires_at);
  }
}

export function writeSharedFacts(connection: Connection, { now, thread, totals = [], passages }: Change): void {
  for (const { id, round_id, kind, size, data } of passages?.rows ?? []) {
    connection.run(
      "INSERT INTO passages (thread_id, id, round_id, kind, size, data) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
      ...[thread.id, id, round_id, kind, size, data],
    );
  }
  if (passages) connection.run(forgetOldest("?", "?"), thread.id, passages.keptSize);
  for (const total of totals) writeTotal(connection, total, now);
}
