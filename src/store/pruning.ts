import type { AuditEvent } from "../core/events.js";
import type { ThreadName } from "../core/ledger.js";
import { eventOf, eventsOfRound } from "./events.js";
import type { EventRow, SqlValue } from "./rows.js";
import type { Session, Store, Transaction } from "./store.js";
import { eraseFromTrail, sealTrail } from "./trail.js";

// Every change to a round has its event, so the newest event says when the round last changed.
const UNCHANGED = "created_at < ? AND NOT EXISTS (SELECT 1 FROM events WHERE round_id = rounds.id AND at >= ?)";

/** A page of the rounds that have not changed since `time`, from after `seq`. */
export function roundsUnchangedSince(
  tx: Transaction,
  { time, seq, limit }: { time: number; seq: number; limit: number },
): Promise<{ id: string; thread_id: string; seq: number }[]> {
  const sql = `SELECT id, thread_id, seq FROM rounds WHERE seq > ? AND ${UNCHANGED} ORDER BY seq LIMIT ?`;
  return tx.all(sql, seq, time, time, limit);
}

export async function isUnchangedSince(tx: Transaction, round: string, time: number): Promise<boolean> {
  return (await tx.all(`SELECT id FROM rounds WHERE id = ? AND ${UNCHANGED}`, round, time, time)).length > 0;
}

/** Takes its calls, requests and contents with it. Its key stays taken. */
export async function eraseRound(
  tx: Transaction,
  id: string,
  name: ThreadName,
  key: string | undefined,
): Promise<void> {
  const keep = "INSERT INTO used_keys (owner, thread, round_key) VALUES (?, ?, ?)";
  if (key !== undefined) await tx.run(keep, name.owner, name.thread, key);
  await tx.run("DELETE FROM contents WHERE scope = ?", id);
  await tx.run("DELETE FROM rounds WHERE id = ?", id);
}

export function eraseExpiredGrants(tx: Transaction): Promise<void> {
  return tx.run("DELETE FROM grants WHERE expires_at <= ?", tx.now);
}

export async function threadIdsAfter(session: Session, after: string, limit: number): Promise<string[]> {
  const { rows } = await session.select<{ id: string }>(
    "SELECT id FROM threads WHERE id > ? ORDER BY id LIMIT ?",
    after,
    limit,
  );
  return rows.map(({ id }) => id);
}

// Format 1 did not record when a run was cancelled, so such a run is kept.
const OLD_RUN = `thread_id = ? AND (changed_at < ? OR (changed_at IS NULL AND data LIKE '%"cancelled":false%'))`;

/** The ids of the thread's runs that began, or were cancelled, before `time`. */
export async function oldRuns(session: Session, threadId: string, time: number): Promise<string[]> {
  return (await session.select<{ id: string }>(`SELECT id FROM runs WHERE ${OLD_RUN}`, threadId, time)).rows.map(
    ({ id }) => id,
  );
}

export function eraseOldRun(tx: Transaction, threadId: string, time: number, id: string): Promise<void> {
  return tx.run(`DELETE FROM runs WHERE ${OLD_RUN} AND id = ?`, threadId, time, id);
}

export function eraseThreadIfEmpty(tx: Transaction, id: string): Promise<void> {
  const empty = ["rounds", "runs", "grants", "passages"].map(
    (table) => `NOT EXISTS (SELECT 1 FROM ${table} WHERE thread_id = threads.id)`,
  );
  return tx.run(`DELETE FROM threads WHERE id = ? AND ${empty.join(" AND ")}`, id);
}

function subjectsOf(event: AuditEvent): string[] {
  const { round, request, call } = event as { round?: string; request?: string; call?: string };
  return [round, request, call].filter((id) => id !== undefined);
}

/** Who sees a round, a request or a call is kept for the sake of its events, and goes with the last that names it. */
async function eraseAudiences(tx: Transaction, erased: EventRow[]): Promise<void> {
  const byRound = new Map<string, AuditEvent[]>();
  for (const row of erased)
    if (row.round_id) byRound.set(row.round_id, [...(byRound.get(row.round_id) ?? []), eventOf(row)]);
  for (const [round, events] of byRound) {
    // A round has one wherever any of its requests or calls has.
    if ((await tx.all("SELECT member FROM audiences WHERE subject = ?", round)).length === 0) continue;
    const left = await eventsOfRound(tx, round);
    const stillNamed = new Set(left.flatMap(subjectsOf));
    for (const subject of new Set(events.flatMap(subjectsOf)))
      if (!stillNamed.has(subject)) await tx.run("DELETE FROM audiences WHERE subject = ?", subject);
  }
}

/** Erases the events that meet the condition and belong to no stored round, a page a commit. Gives their number. */
async function eraseEvents(
  store: Store,
  erasure: string,
  condition: string,
  value: SqlValue,
  signal?: AbortSignal,
): Promise<number> {
  const orphaned = `${condition} AND NOT EXISTS (SELECT 1 FROM rounds WHERE rounds.id = events.round_id)`;
  await sealTrail(store);
  let total = 0;
  for (let after = 0; !signal?.aborted; ) {
    const rows: EventRow[] = await store.write(async (tx) => {
      const erased = await eraseFromTrail(tx, { erasure, after }, orphaned, value);
      await eraseAudiences(tx, erased);
      return erased;
    });
    if (rows.length === 0) break;
    after = (rows.at(-1) as EventRow).seq;
    total += rows.length;
  }
  return total;
}

/** System events stay, since they account for those that go. */
export function eraseEventsBefore(store: Store, erasure: string, time: number, signal?: AbortSignal): Promise<number> {
  return eraseEvents(store, erasure, "(gate <> '' OR gate IS NULL) AND at < ?", time, signal);
}

export function eraseEventsOf(store: Store, erasure: string, owner: string): Promise<number> {
  return eraseEvents(store, erasure, "owner = ?", owner);
}

export async function threadsOf(session: Session, owner: string): Promise<string[]> {
  const { rows } = await session.select<{ name: string }>("SELECT name FROM threads WHERE owner = ?", owner);
  return rows.map(({ name }) => name);
}

export function eraseUsedKeysOf(tx: Transaction, owner: string): Promise<void> {
  return tx.run("DELETE FROM used_keys WHERE owner = ?", owner);
}
