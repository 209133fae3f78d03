import { digest } from "../core/fingerprint.js";
import type { CallRecord, RoundRecord } from "./records.js";
import type { Transaction } from "./store.js";

/** What the ledger has worked out about a round, kept in columns so that it can be searched. */
interface RoundIndex {
  /** When time alone will next change it. */
  dueAt: number | undefined;
  /** What a search of the history finds a call by. */
  searchText(call: CallRecord): string;
}

/** What the store holds of a round, so that only what has changed is written. */
interface Stored {
  delivered: boolean;
  calls: string[];
  requests: string[];
}

/** A symbol, so that it stays out of the JSON. */
const STORED = Symbol("stored");
type Loaded = RoundRecord & { [STORED]?: Stored };

/** What a repeated submission is known by, within its thread. */
export function handleOf({ key, operation }: { key?: string; operation: string }): string {
  return key === undefined ? `operation ${operation}` : `key ${key}`;
}

/** What a host's report finds a released call by. */
export function releasedAs(threadId: string, callId: string): string {
  return digest([threadId, callId.toWellFormed()]);
}

/** Enough to tell whether a round has changed. */
export async function peekAtRound(
  tx: Transaction,
  id: string,
): Promise<{ version: number; dueInMs: number } | undefined> {
  type Row = { version: number; due_at: number | null };
  const [row] = await tx.all<Row>("SELECT version, due_at FROM rounds WHERE id = ?", id);
  return row && { version: row.version, dueInMs: (row.due_at ?? Infinity) - tx.now };
}

export async function loadRound(tx: Transaction, id: string): Promise<RoundRecord | undefined> {
  const [row, ...rows] = await tx.all<{ data: string }>(
    `SELECT -1 AS position, data FROM rounds WHERE id = ?
     UNION ALL SELECT position, data FROM calls WHERE round_id = ? ORDER BY position`,
    id,
    id,
  );
  if (!row) return undefined;
  const round = JSON.parse(row.data) as Loaded;
  round.calls = rows.map((call) => JSON.parse(call.data) as CallRecord);
  const requests = round.requests.map(({ status }) => status);
  round[STORED] = { delivered: round.delivered, calls: rows.map((call) => call.data), requests };
  return round;
}

export async function saveRound(tx: Transaction, round: Loaded, index: RoundIndex): Promise<void> {
  const before = round[STORED];
  const changing = [round.version, index.dueAt ?? null, JSON.stringify({ ...round, calls: undefined })];
  const delivered = round.delivered ? 1 : 0;
  if (before?.delivered === round.delivered) {
    // To set a column, even to the value that it has, is to rewrite its index's page.
    await tx.run("UPDATE rounds SET version = ?, due_at = ?, data = ? WHERE id = ?", ...changing, round.id);
  } else if (before) {
    const sql = "UPDATE rounds SET delivered = ?, version = ?, due_at = ?, data = ? WHERE id = ?";
    await tx.run(sql, delivered, ...changing, round.id);
  } else {
    await tx.run(
      `INSERT INTO rounds (id, thread_id, gate, handle, identity, created_at, delivered, version, due_at, data)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      round.id,
      round.threadId,
      round.gate,
      handleOf(round),
      round.identity ?? null,
      round.createdAt,
      delivered,
      ...changing,
    );
  }
  round[STORED] = {
    delivered: round.delivered,
    calls: await saveCalls(tx, round, index, before?.calls ?? []),
    requests: await indexRequests(tx, round, before?.requests ?? []),
  };
}

async function saveCalls(tx: Transaction, round: RoundRecord, index: RoundIndex, before: string[]): Promise<string[]> {
  const texts = round.calls.map((call) => JSON.stringify(call));
  for (const [position, call] of round.calls.entries()) {
    const data = texts[position] as string;
    if (data === before[position]) continue;
    const released = call.status === "released" ? releasedAs(round.threadId, call.callId) : null;
    await tx.run(
      position < before.length
        ? "UPDATE calls SET status = ?, released_as = ?, search = ?, data = ? WHERE round_id = ? AND position = ?"
        : "INSERT INTO calls (status, released_as, search, data, round_id, position, id) VALUES (?, ?, ?, ?, ?, ?, ?)",
      call.status,
      released,
      index.searchText(call),
      data,
      round.id,
      position,
      ...(position < before.length ? [] : [call.id]),
    );
  }
  return texts;
}

async function indexRequests(tx: Transaction, round: RoundRecord, before: string[]): Promise<string[]> {
  for (const [position, { id, status }] of round.requests.entries()) {
    if (before[position] === undefined) {
      await tx.run(
        "INSERT INTO requests (id, round_id, owner, thread, status) VALUES (?, ?, ?, ?, ?)",
        id,
        round.id,
        round.run.owner,
        round.run.thread,
        status,
      );
    } else if (before[position] !== status) {
      await tx.run("UPDATE requests SET status = ? WHERE id = ?", status, id);
    }
  }
  return round.requests.map(({ status }) => status);
}
