import type { CallRecord, RoundRecord } from "./records.js";
import type { Store, Transaction } from "./store.js";

interface PastFilter {
  since?: number;
  /** Only rounds that had a request. */
  asked?: boolean;
}

const PAGE_ROUNDS = 50;
const PAGE_CHARACTERS = 8_000_000;

const SIZE = "length(rounds.data) + coalesce((SELECT sum(length(data)) FROM calls WHERE round_id = rounds.id), 0)";
const COLUMNS = `rounds.id, created_at, ${SIZE} AS size`;
// Neither has a condition that could make it read far for one page.
const EVERY = `SELECT seq, ${COLUMNS} FROM rounds WHERE seq < ? ORDER BY seq DESC LIMIT ${PAGE_ROUNDS}`;
const ASKED = `SELECT first.seq, ${COLUMNS} FROM requests AS first CROSS JOIN rounds
  WHERE rounds.id = first.round_id AND first.seq < ?
    AND NOT EXISTS (SELECT 1 FROM requests WHERE round_id = first.round_id AND seq < first.seq)
  ORDER BY first.seq DESC LIMIT ${PAGE_ROUNDS}`;

/** In the order given, and for reading only. Those that have been erased are left out. */
export async function readRounds(tx: Transaction, ids: string[]): Promise<RoundRecord[]> {
  type Row = { id: string; data: string };
  const among = `IN (${ids.map(() => "?").join(", ")})`;
  const rows = await tx.all<Row>(`SELECT id, data FROM rounds WHERE id ${among}`, ...ids);
  const rounds = new Map<string, RoundRecord>(rows.map(({ id, data }) => [id, { ...JSON.parse(data), calls: [] }]));
  const ofCalls = `SELECT round_id AS id, data FROM calls WHERE round_id ${among} ORDER BY position`;
  for (const { id, data } of await tx.all<Row>(ofCalls, ...ids))
    rounds.get(id)?.calls.push(JSON.parse(data) as CallRecord);
  return ids.flatMap((id) => rounds.get(id) ?? []);
}

/** One round at least, and then as many as fit. Rounds are stored as they are made, so a page of old ones is the end. */
async function readPage(tx: Transaction, { since = 0, asked }: PastFilter, before: number) {
  const listed = await tx.all<{ seq: number; id: string; created_at: number; size: number }>(
    asked ? ASKED : EVERY,
    before,
  );
  let room = PAGE_CHARACTERS;
  const page = listed
    .filter(({ created_at }) => created_at >= since)
    .filter(({ size }, index) => {
      room -= Number(size);
      return index === 0 || room >= 0;
    });
  const ids = page.map(({ id }) => id);
  return { rounds: ids.length > 0 ? await readRounds(tx, ids) : [], next: page.at(-1)?.seq };
}

/** Newest first. It holds one page at a time, and no transaction between pages. */
export async function* pastRounds(store: Pick<Store, "read">, filter: PastFilter = {}): AsyncGenerator<RoundRecord> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
    const from: number = before;
    const { rounds, next } = await store.read((tx) => readPage(tx, filter, from));
    yield* rounds;
    before = next;
  }
}
