import type { Transaction } from "./store.js";

/** The rounds whose open request may have requirements, which all have an audience. Newest first. */
export async function roundsUnderRequirements(tx: Transaction, limit: number): Promise<string[]> {
  const rows = await tx.all<{ round_id: string }>(
    `SELECT round_id FROM requests WHERE status IN ('reviewing', 'waiting')
     AND EXISTS (SELECT 1 FROM audiences WHERE subject = requests.id) ORDER BY seq DESC LIMIT ?`,
    limit,
  );
  return rows.map((row) => row.round_id);
}
