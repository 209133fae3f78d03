import type { RunLink } from "../../core/ledger.js";
import { loadRun, saveRun } from "../../store/runs.js";
import type { Transaction } from "../../store/store.js";

/**
 * Records each run of a chain when it is first seen. One that comes back under another mode keeps the mode that
 * it started with, and the other can only tighten it.
 */
export async function startRuns(
  tx: Transaction,
  threadId: string,
  given: RunLink[],
): Promise<{ lineage: RunLink[]; cancelled: boolean }> {
  const lineage: RunLink[] = [];
  let cancelled = false;
  for (const link of given) {
    const stored = await loadRun(tx, threadId, link.id);
    if (!stored) await saveRun(tx, threadId, link.id, { mode: link.mode, cancelled: false });
    cancelled ||= stored?.cancelled ?? false;
    lineage.push(stored ? { ...link, mode: stored.mode } : link);
    if (stored && link.mode && link.mode !== stored.mode) lineage.push({ id: link.id, mode: link.mode });
  }
  return { lineage, cancelled };
}
