import type { Pause, PauseScope } from "../core/agent-pause.js";
import type { Session, Transaction } from "./store.js";

export interface PauseRecord extends Pause {
  /** Only an admin may end it. */
  byAdmin: boolean;
}

/** Oldest first. There are only ever a few. */
export async function allPauses(session: Session): Promise<PauseRecord[]> {
  const { rows } = await session.select<{ data: string }>("SELECT data FROM pauses");
  return rows.map(({ data }) => JSON.parse(data) as PauseRecord).sort((a, b) => a.since.localeCompare(b.since));
}

export async function lockPause(
  tx: Transaction,
  { owner = "", agent = "" }: PauseScope,
): Promise<PauseRecord | undefined> {
  const [row] = await tx.lock<{ data: string }>("SELECT data FROM pauses WHERE owner = ? AND agent = ?", owner, agent);
  return row && JSON.parse(row.data);
}

export function savePause(tx: Transaction, pause: PauseRecord): Promise<void> {
  return tx.run(
    "INSERT INTO pauses (owner, agent, data) VALUES (?, ?, ?) ON CONFLICT (owner, agent) DO UPDATE SET data = excluded.data",
    pause.owner ?? "",
    pause.agent ?? "",
    JSON.stringify(pause),
  );
}

export function deletePause(tx: Transaction, { owner = "", agent = "" }: PauseScope): Promise<void> {
  return tx.run("DELETE FROM pauses WHERE owner = ? AND agent = ?", owner, agent);
}
