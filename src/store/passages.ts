// What each thread remembers of its sources. A passage goes with its round, and a thread's mark with the thread.
import type { ThreadName } from "../core/ledger.js";
import type { Session } from "./store.js";

/** Deletes what a thread has too much of. The arguments are SQL, as each database's commit names its values. */
export function forgetOldest(thread: string, keptSize: string): string {
  return `DELETE FROM passages WHERE seq IN (
    SELECT seq FROM (
      SELECT seq, sum(size) OVER (PARTITION BY kind ORDER BY seq DESC) - size AS newer FROM passages WHERE thread_id = ${thread}
    ) AS sized WHERE newer >= ${keptSize})`;
}

/** The JSON of each, oldest first. */
export async function loadPassages(session: Session, { owner, thread }: ThreadName): Promise<string[]> {
  const sql = "SELECT seq, data FROM passages WHERE thread_id = (SELECT id FROM threads WHERE owner = ? AND name = ?)";
  const { rows } = await session.select<{ seq: number; data: string }>(sql, owner, thread);
  return rows.sort((a, b) => a.seq - b.seq).map(({ data }) => data);
}
