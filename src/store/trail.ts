// The audit trail as a chain (see chain.ts): sealing its events, erasing them so that it still holds, and reading it.

import { CHAIN_START, type ChainHead, type EventContent, eventDigest, type Seal, sealAfter } from "./chain.js";
import { appendSystemEvent } from "./events.js";
import type { EventRow, SqlValue } from "./rows.js";
import { padded } from "./sql.js";
import type { Session, Store, Transaction } from "./store.js";

/** As stored, or as an export has it. Whoever changed the store may have left anything out. */
export interface TrailRow extends Partial<EventContent> {
  seq: number;
  salt?: string | null;
  digest?: string | null;
  link?: string | null;
  follows?: number | null;
  /** Only in an erased event: the `erasure` of the later event that records its erasure. */
  erasure?: string | null;
}

const SEALED_AT_ONCE = 1024;
const READ_AT_ONCE = 1000;
/** A page ends early at this size, since an event can hold large arguments. */
const PAGE_BYTES = 8_000_000;

/** Serialises sealing and erasing. Writers of events never take this lock. */
async function lockChain(tx: Transaction): Promise<void> {
  await tx.lock("SELECT name FROM settings WHERE name = 'chain'");
}

/** The newest sealed event. */
async function chainHead(session: Session): Promise<ChainHead> {
  const newest = (table: string): string =>
    `SELECT * FROM (SELECT seq, link FROM ${table} WHERE link IS NOT NULL ORDER BY seq DESC LIMIT 1) AS newest`;
  const { rows } = await session.select<ChainHead>(`${newest("events")} UNION ALL ${newest("erased_events")}`);
  return rows.reduce((head, { seq, link }) => (seq > head.seq ? { seq, link } : head), CHAIN_START);
}

function saveSeals(tx: Transaction, seals: Seal[]): Promise<void> {
  const rows = padded(
    seals.map(({ seq, link, follows }) => [seq, link, follows]),
    [null, null, null],
  );
  const values = rows.map(() => "(CAST(? AS BIGINT), ?, CAST(? AS BIGINT))").join(", ");
  return tx.run(
    `UPDATE events SET link = seal.column2, follows = seal.column3, digest = NULL FROM (VALUES ${values}) AS seal
     WHERE seq = seal.column1 AND seq BETWEEN ? AND ?`,
    ...rows.flat(),
    ...[seals[0]?.seq ?? 0, seals.at(-1)?.seq ?? 0],
  );
}

/** Seals a page of the events that wait for it. Events become visible in the order of `seq`, so none is passed over. */
async function sealPage(tx: Transaction): Promise<{ head: ChainHead; more: boolean }> {
  await lockChain(tx);
  let head = await chainHead(tx);
  const sql = `SELECT seq, digest FROM events WHERE seq > ? ORDER BY seq LIMIT ${SEALED_AT_ONCE}`;
  const seals: Seal[] = [];
  for (const { seq, digest } of await tx.all<{ seq: number; digest: string | null }>(sql, head.seq)) {
    // A row that somebody else put there has no digest, and will never verify.
    head = sealAfter(head, seq, digest ?? "");
    seals.push(head as Seal);
  }
  if (seals.length > 0) await saveSeals(tx, seals);
  return { head, more: seals.length === SEALED_AT_ONCE };
}

/** Seals every event that was committed before this call, and gives the newest. */
export async function sealTrail(store: Pick<Store, "write">): Promise<ChainHead> {
  for (;;) {
    const { head, more } = await store.write(sealPage);
    if (!more) return head;
  }
}

type Size = { seq: number; bytes: number };

/** The `seq` that ends a page of these events. Undefined if there are none. */
function endOfPage(sizes: Size[]): number | undefined {
  let room = PAGE_BYTES;
  const page = sizes.sort((a, b) => a.seq - b.seq).slice(0, READ_AT_ONCE);
  const filling = page.find(({ bytes }) => {
    room -= bytes;
    return room < 0;
  });
  return (filling ?? page.at(-1))?.seq;
}

/**
 * Erases the next page of the sealed events that meet the condition, and gives them. Each keeps its place in the
 * chain, and a new event accounts for them.
 */
export async function eraseFromTrail(
  tx: Transaction,
  { erasure, after }: { erasure: string; after: number },
  condition: string,
  ...values: SqlValue[]
): Promise<EventRow[]> {
  await lockChain(tx);
  const chosen = `FROM events WHERE seq > ? AND seq <= ? AND ${condition} ORDER BY seq`;
  const sizes = `SELECT seq, octet_length(data) AS bytes ${chosen} LIMIT ${READ_AT_ONCE}`;
  const last = endOfPage(await tx.all<Size>(sizes, after, (await chainHead(tx)).seq, ...values));
  if (last === undefined) return [];
  const rows = await tx.all<EventRow & TrailRow>(`SELECT * ${chosen}`, after, last, ...values);
  // First, so that the newest event, to which SQLite links the next, is never an erased one.
  await appendSystemEvent(tx, { type: "events.erased", erasure, events: rows.length });
  for (const row of rows) {
    await tx.run("DELETE FROM events WHERE seq = ?", row.seq);
    await tx.run(
      "INSERT INTO erased_events (seq, digest, link, follows, erasure) VALUES (?, ?, ?, ?, ?)",
      ...[row.seq, eventDigest(row.salt ?? "", row), row.link ?? "", row.follows ?? null, erasure],
    );
  }
  return rows;
}

async function trailPage(session: Session, after: number): Promise<TrailRow[]> {
  const next = (columns: string, table: string): string =>
    `SELECT * FROM (SELECT ${columns} FROM ${table} WHERE seq > ? ORDER BY seq LIMIT ${READ_AT_ONCE}) AS page`;
  const { rows: sizes } = await session.select<Size>(
    `${next("seq, octet_length(data) AS bytes", "events")} UNION ALL ${next("seq, 0 AS bytes", "erased_events")}`,
    ...[after, after],
  );
  const last = endOfPage(sizes) ?? after;
  // In one statement, so that an event that is being erased is seen once.
  const { rows } = await session.select<TrailRow>(
    `SELECT seq, at, owner, thread, gate, round_id, data, salt, digest, link, follows, NULL AS erasure
       FROM events WHERE seq > ? AND seq <= ?
     UNION ALL SELECT seq, NULL, NULL, NULL, NULL, NULL, NULL, NULL, digest, link, follows, erasure
       FROM erased_events WHERE seq > ? AND seq <= ?`,
    ...[after, last, after, last],
  );
  return rows.sort((a, b) => a.seq - b.seq);
}

/** The whole trail, oldest first, a page at a time. It holds no lock, so agents go on working. */
export async function* readTrail(session: Session): AsyncGenerator<TrailRow[]> {
  // From below zero, where a row would otherwise go unchecked.
  for (let after = Number.MIN_SAFE_INTEGER; ; ) {
    const page = await trailPage(session, after);
    if (page.length === 0) return;
    yield page;
    after = (page.at(-1) as TrailRow).seq;
  }
}
