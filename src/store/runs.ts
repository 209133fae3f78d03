import type { Mode } from "../core/policy.js";
import type { Transaction } from "./store.js";

interface RunRecord {
  mode?: Mode;
  cancelled: boolean;
}

export async function loadRun(tx: Transaction, threadId: string, id: string): Promise<RunRecord | undefined> {
  const [row] = await tx.all<{ data: string }>("SELECT data FROM runs WHERE thread_id = ? AND id = ?", threadId, id);
  return row && (JSON.parse(row.data) as RunRecord);
}

export function saveRun(tx: Transaction, threadId: string, id: string, run: RunRecord): Promise<void> {
  return tx.run(
    "INSERT INTO runs (thread_id, id, data) VALUES (?, ?, ?) ON CONFLICT (thread_id, id) DO UPDATE SET data = excluded.data",
    threadId,
    id,
    JSON.stringify(run),
  );
}
