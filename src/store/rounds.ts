import type { CallRecord, RoundRecord } from "./records.js";
import type { Transaction } from "./store.js";

/** What the ledger has worked out about a round, kept in columns so that it can be searched. */
export interface RoundIndex {
  /** When time alone will next change it. */
  dueAt: number | undefined;
  /** What a search of the history finds a call by. */
  searchText(call: CallRecord): string;
}

// The text that each record had in the store, so that only what has changed is written.
const storedText = new WeakMap<object, string>();
const storedRequests = new WeakMap<RoundRecord, string[]>();

function remember<Loaded extends object>(text: string): Loaded {
  const record = JSON.parse(text) as Loaded;
  storedText.set(record, text);
  return record;
}

export async function loadRound(tx: Transaction, id: string): Promise<RoundRecord | undefined> {
  const [row] = await tx.all<{ data: string }>("SELECT data FROM rounds WHERE id = ?", id);
  if (!row) return undefined;
  const calls = await tx.all<{ data: string }>("SELECT data FROM calls WHERE round_id = ? ORDER BY position", id);
  const round = remember<RoundRecord>(row.data);
  round.calls = calls.map((call) => remember<CallRecord>(call.data));
  storedRequests.set(
    round,
    round.requests.map((request) => request.status),
  );
  return round;
}

export async function saveRound(tx: Transaction, round: RoundRecord, index: RoundIndex): Promise<void> {
  const data = JSON.stringify({ ...round, calls: undefined });
  const changing = [round.delivered ? 1 : 0, index.dueAt ?? null, data];
  if (storedText.has(round)) {
    await tx.run("UPDATE rounds SET delivered = ?, due_at = ?, data = ? WHERE id = ?", ...changing, round.id);
  } else {
    await tx.run(
      `INSERT INTO rounds (id, thread_id, gate, operation, round_key, identity, created_at, delivered, due_at, data)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      round.id,
      round.threadId,
      round.gate,
      round.operation,
      round.key ?? null,
      round.identity ?? null,
      round.createdAt,
      ...changing,
    );
  }
  storedText.set(round, data);
  await saveCalls(tx, round, index);
  await indexRequests(tx, round);
}

async function saveCalls(tx: Transaction, round: RoundRecord, { searchText }: RoundIndex): Promise<void> {
  for (const [position, call] of round.calls.entries()) {
    const data = JSON.stringify(call);
    const before = storedText.get(call);
    if (before === undefined) {
      await tx.run(
        "INSERT INTO calls (id, round_id, position, status, search, data) VALUES (?, ?, ?, ?, ?, ?)",
        call.id,
        round.id,
        position,
        call.status,
        searchText(call),
        data,
      );
    } else if (before !== data) {
      const sql = "UPDATE calls SET status = ?, search = ?, data = ? WHERE id = ?";
      await tx.run(sql, call.status, searchText(call), data, call.id);
    }
    storedText.set(call, data);
  }
}

async function indexRequests(tx: Transaction, round: RoundRecord): Promise<void> {
  const before = storedRequests.get(round) ?? [];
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
  storedRequests.set(
    round,
    round.requests.map((request) => request.status),
  );
}
