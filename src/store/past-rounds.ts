import { pause } from "../core/pause.js";
import type { CallRecord, RoundRecord } from "./records.js";
import type { Store, Transaction } from "./store.js";
import { where } from "./where.js";

export interface PastFilter {
  since?: number;
  /** Only rounds that had a request. */
  asked?: boolean;
  signal?: AbortSignal;
}

const PAGE_ROUNDS = 200;
const PAGE_CHARACTERS = 8_000_000;

/** One round at least, and then as many as fit. */
async function readPage(tx: Transaction, filter: PastFilter, before?: number): Promise<[RoundRecord[], number?]> {
  const { sql, values } = where({
    "seq < ?": before,
    "created_at >= ?": filter.since,
    "EXISTS (SELECT 1 FROM requests WHERE round_id = rounds.id)": filter.asked || undefined,
  });
  const size = "length(data) + coalesce((SELECT sum(length(calls.data)) FROM calls WHERE round_id = rounds.id), 0)";
  const listed = await tx.all<{ seq: number; id: string; size: number }>(
    `SELECT seq, id, ${size} AS size FROM rounds ${sql} ORDER BY seq DESC LIMIT ?`,
    ...values,
    PAGE_ROUNDS,
  );
  let room = PAGE_CHARACTERS;
  const page = listed.filter(({ size }, index) => {
    room -= Number(size);
    return index === 0 || room >= 0;
  });
  if (page.length === 0) return [[]];

  const ids = page.map(({ id }) => id);
  const among = `IN (${ids.map(() => "?").join(", ")})`;
  type Row = { id: string; data: string };
  const rows = await tx.all<Row>(`SELECT id, data FROM rounds WHERE id ${among} ORDER BY seq DESC`, ...ids);
  const rounds = new Map<string, RoundRecord>(rows.map(({ id, data }) => [id, { ...JSON.parse(data), calls: [] }]));
  const ofCalls = `SELECT round_id AS id, data FROM calls WHERE round_id ${among} ORDER BY position`;
  for (const { id, data } of await tx.all<Row>(ofCalls, ...ids))
    rounds.get(id)?.calls.push(JSON.parse(data) as CallRecord);
  return [[...rounds.values()], page.at(-1)?.seq];
}

/** Newest first, for reading only. It holds one page at a time, and no transaction between pages. */
export async function* pastRounds(store: Store, filter: PastFilter = {}): AsyncGenerator<RoundRecord> {
  let before: number | undefined;
  do {
    filter.signal?.throwIfAborted();
    const [rounds, next] = await store.read((tx) => readPage(tx, filter, before));
    yield* rounds;
    before = next;
    // SQLite never waits, so a long history would otherwise keep a server from all its other work.
    await pause(0);
  } while (before !== undefined);
}
