// Threads and their runs. Every commit takes a shared lock on its thread, so whoever locks one has it to themselves.
import { newId } from "../core/ids.js";
import type { ThreadName } from "../core/ledger.js";
import type { Mode } from "../core/policy.js";
import type { GrantRecord } from "./grants.js";
import { inList } from "./sql.js";
import type { Session, Transaction } from "./store.js";

export interface RunRecord {
  mode?: Mode;
  cancelled: boolean;
}

/** All that a submission needs to know of the store. */
export interface ThreadFacts {
  now: number;
  /** Undefined if the thread is new. */
  threadId?: string;
  /** By id, the data of those that are known. */
  runs: Map<string, string>;
  /** The id of the round that has this handle. */
  earlier?: string;
  /** A round that had this key was pruned. */
  keyIsUsed: boolean;
  /** Those with one of the lookups that hold in this thread, oldest first. */
  grants: GrantRecord[];
}

/** In one statement. */
export async function loadThreadFacts(
  session: Session,
  { owner, thread }: ThreadName,
  query: { runs: string[]; handle: string; key?: string; lookups: string[] },
): Promise<ThreadFacts> {
  const [runs, lookups] = [inList(query.runs), inList(query.lookups)];
  const threadId = "(SELECT id FROM threads WHERE owner = ? AND name = ?)";
  type Row = { kind: "thread" | "run" | "round" | "key" | "grant"; id: string; data: string; seq: number };
  const { rows, now } = await session.select<Row>(
    `SELECT 'thread' AS kind, id, '' AS data, 0 AS seq FROM threads WHERE owner = ? AND name = ?
     UNION ALL SELECT 'run', id, data, 0 FROM runs WHERE thread_id = ${threadId} AND id ${runs.sql}
     UNION ALL SELECT 'round', id, '', 0 FROM rounds WHERE thread_id = ${threadId} AND handle = ?
     UNION ALL SELECT 'key', '', '', 0 FROM used_keys WHERE owner = ? AND thread = ? AND round_key = ?
     UNION ALL SELECT 'grant', id, data, seq FROM grants
       WHERE owner = ? AND lookup ${lookups.sql} AND only_thread IN ('', ?)`,
    ...[owner, thread],
    ...[owner, thread, ...runs.values],
    ...[owner, thread, query.handle],
    ...[owner, thread, query.key ?? null],
    ...[owner, ...lookups.values, thread],
  );
  const of = (kind: Row["kind"]): Row[] => rows.filter((row) => row.kind === kind);
  return {
    now,
    threadId: of("thread")[0]?.id,
    runs: new Map(of("run").map(({ id, data }) => [id, data])),
    earlier: of("round")[0]?.id,
    keyIsUsed: of("key").length > 0,
    grants: of("grant")
      .sort((a, b) => a.seq - b.seq)
      .map(({ data }) => JSON.parse(data) as GrantRecord)
      .filter(({ expiresAt = Infinity }) => expiresAt > now),
  };
}

/** Locks the thread until the transaction ends, and gives its id. */
export async function lockThread(tx: Transaction, { owner, thread }: ThreadName): Promise<string | undefined> {
  const sql = "SELECT id FROM threads WHERE owner = ? AND name = ?";
  return (await tx.lock<{ id: string }>(sql, owner, thread))[0]?.id;
}

export async function lockThreadWithId(tx: Transaction, id: string): Promise<void> {
  await tx.lock("SELECT id FROM threads WHERE id = ?", id);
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

/** Marks a run as cancelled, even one that has submitted nothing yet. False if it was already. */
export async function markRunCancelled(tx: Transaction, threadId: string, id: string): Promise<boolean> {
  const [row] = await tx.all<{ data: string }>("SELECT data FROM runs WHERE thread_id = ? AND id = ?", threadId, id);
  const stored = row && (JSON.parse(row.data) as RunRecord);
  if (stored?.cancelled) return false;
  await tx.run(
    `INSERT INTO runs (thread_id, id, data, changed_at) VALUES (?, ?, ?, ?)
     ON CONFLICT (thread_id, id) DO UPDATE SET data = excluded.data, changed_at = excluded.changed_at`,
    threadId,
    id,
    JSON.stringify({ ...stored, cancelled: true }),
    tx.now,
  );
  return true;
}

/** Takes its runs, rounds, requests, contents and grants with it. Gives the number of rounds. */
export async function eraseThread(tx: Transaction, id: string): Promise<number> {
  const [row] = await tx.all<{ rounds: number }>("SELECT count(*) AS rounds FROM rounds WHERE thread_id = ?", id);
  await tx.run("DELETE FROM contents WHERE scope IN (SELECT id FROM rounds WHERE thread_id = ?)", id);
  await tx.run("DELETE FROM contents WHERE scope = ?", id);
  await tx.run("DELETE FROM threads WHERE id = ?", id);
  return row?.rounds ?? 0;
}

export function forgetUsedKeys(tx: Transaction, { owner, thread }: ThreadName): Promise<void> {
  return tx.run("DELETE FROM used_keys WHERE owner = ? AND thread = ?", owner, thread);
}
