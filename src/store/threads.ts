import { newId } from "../core/ids.js";
import type { ThreadName } from "../core/ledger.js";
import type { Transaction } from "./store.js";

/** Locks the thread until the transaction ends, and gives its id. */
export async function lockThread(tx: Transaction, { owner, thread }: ThreadName): Promise<string | undefined> {
  const sql = "SELECT id FROM threads WHERE owner = ? AND name = ?";
  return (await tx.lock<{ id: string }>(sql, owner, thread))[0]?.id;
}

export async function lockOrCreateThread(tx: Transaction, name: ThreadName): Promise<string> {
  for (;;) {
    const id = await lockThread(tx, name);
    if (id) return id;
    await tx.run(
      "INSERT INTO threads (id, owner, name) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
      newId(),
      name.owner,
      name.thread,
    );
  }
}

/** False if no lock could be had, since there is no such round. */
export async function lockThreadOfRound(tx: Transaction, round: string): Promise<boolean> {
  if (tx.alone) return true;
  const sql = "SELECT id FROM threads WHERE id = (SELECT thread_id FROM rounds WHERE id = ?)";
  return (await tx.lock(sql, round)).length > 0;
}

/** Takes its runs, rounds, requests and grants with it. Gives the number of rounds. */
export async function eraseThread(tx: Transaction, id: string): Promise<number> {
  const [row] = await tx.all<{ rounds: number }>("SELECT count(*) AS rounds FROM rounds WHERE thread_id = ?", id);
  await tx.run("DELETE FROM threads WHERE id = ?", id);
  return row?.rounds ?? 0;
}
