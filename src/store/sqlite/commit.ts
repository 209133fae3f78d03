// Applies a `Change` inside a write transaction, which has the database to itself. postgres/commit.ts does the same.
import { CHAIN_START, type ChainHead, eventDigest, newSalt, sealAfter } from "../chain.js";
import { type Change, eventRowsOf } from "../change.js";
import type { EventRow, SqlValue } from "../rows.js";
import type { Connection } from "./connection.js";
import { sharedFactsHold, writeSharedFacts } from "./shared-facts.js";

/** Only reads, so that a conflict leaves nothing to undo. */
function stillHolds(connection: Connection, change: Change): boolean {
  const { thread, runs, grantsUsed, accounts, round, replaces, roundKey } = change;
  const found = (sql: string, ...values: SqlValue[]): SqlValue | undefined =>
    connection.all<{ found: SqlValue }>(`SELECT ${sql}`, ...values)[0]?.found;
  const { owner, name } = thread;

  if (replaces !== undefined) {
    if (found("revision AS found FROM rounds WHERE id = ?", round.id) !== replaces) return false;
  } else if (
    found("id AS found FROM threads WHERE owner = ? AND name = ?", owner, name) !==
      (thread.isNew ? undefined : thread.id) ||
    found("1 AS found FROM rounds WHERE thread_id = ? AND handle = ?", thread.id, round.handle) ||
    found("1 AS found FROM used_keys WHERE owner = ? AND thread = ? AND round_key = ?", owner, name, roundKey ?? null)
  ) {
    return false;
  }
  return (
    runs.every(
      ({ id, data }) =>
        (found("data AS found FROM runs WHERE thread_id = ? AND id = ?", thread.id, id) ?? data) === data,
    ) &&
    grantsUsed.every((id) => found("1 AS found FROM grants WHERE id = ?", id)) &&
    (accounts === undefined || found("value AS found FROM settings WHERE name = 'accounts'") === accounts)
  );
}

function writeRound(connection: Connection, change: Change): void {
  const { now, thread, runs, round, replaces, isTurn, deliveredChanged } = change;
  const { id, delivered } = round;
  if (thread.isNew)
    connection.run("INSERT INTO threads (id, owner, name) VALUES (?, ?, ?)", thread.id, thread.owner, thread.name);
  for (const run of runs) {
    const sql = "INSERT INTO runs (thread_id, id, data, changed_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
    connection.run(sql, thread.id, run.id, run.data, now);
  }
  const changing = [round.version, round.revision, round.due_at, round.data];
  if (replaces === undefined) {
    connection.run(
      `INSERT INTO rounds (id, thread_id, gate, handle, identity, created_at, delivered, version, revision, due_at, data, is_turn)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[
        id,
        thread.id,
        round.gate,
        round.handle,
        round.identity,
        round.created_at,
        delivered,
        ...changing,
        Number(isTurn),
      ],
    );
    return;
  }
  // To set a column, even to the value that it has, is to rewrite its index's page.
  if (deliveredChanged) connection.run("UPDATE rounds SET delivered = ? WHERE id = ?", delivered, id);
  connection.run("UPDATE rounds SET version = ?, revision = ?, due_at = ?, data = ? WHERE id = ?", ...changing, id);
}

function writeIndexes(connection: Connection, { thread, round, replaces, calls, requests, audiences }: Change): void {
  const isNewRound = replaces === undefined;
  for (const { id, position, status, released_as, search, people, args_digest, edit_digest } of calls) {
    const sql = isNewRound
      ? "INSERT INTO calls (status, released_as, search, people, args_digest, round_id, position, id) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
      : "UPDATE calls SET status = ?, released_as = ?, search = coalesce(?, search), people = coalesce(?, people), edit_digest = ? WHERE round_id = ? AND position = ? AND id = ?";
    connection.run(
      sql,
      status,
      released_as,
      search,
      people,
      isNewRound ? args_digest : edit_digest,
      round.id,
      position,
      id,
    );
  }
  for (const { id, status, agent_key, isNew } of requests) {
    const insert = "INSERT INTO requests (id, round_id, owner, thread, status, agent_key) VALUES (?, ?, ?, ?, ?, ?)";
    if (isNew) connection.run(insert, id, round.id, thread.owner, thread.name, status, agent_key);
    else connection.run("UPDATE requests SET status = ? WHERE id = ?", status, id);
  }
  for (const { subject, members } of audiences) {
    connection.run("DELETE FROM audiences WHERE subject = ?", subject);
    for (const member of members)
      connection.run("INSERT INTO audiences (subject, member) VALUES (?, ?)", subject, member);
  }
}

/** Gives the events as they were numbered, or undefined on a conflict. */
export function applyChange(connection: Connection, change: Change): EventRow[] | undefined {
  if (!stillHolds(connection, change) || !sharedFactsHold(connection, change)) return undefined;
  const { now, thread, round } = change;
  writeRound(connection, change);
  writeIndexes(connection, change);
  writeSharedFacts(connection, change);
  for (const { scope, hash, data } of change.contents) {
    connection.run(
      "INSERT INTO contents (scope, hash, data) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
      scope,
      hash,
      data,
    );
  }
  for (const { id, lookup, only_thread, expires_at, data } of change.grantsMade) {
    connection.run(
      "INSERT INTO grants (id, thread_id, owner, thread, lookup, only_thread, expires_at, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      ...[id, thread.id, thread.owner, thread.name, lookup, only_thread, expires_at, data],
    );
  }
  for (const id of change.grantsRevoked) connection.run("DELETE FROM grants WHERE id = ?", id);
  for (const { type, data } of change.notices) {
    connection.run(
      `INSERT INTO outbox (destination, round_id, queued_at, due_at, attempts, data)
       SELECT name, ?, ?, ?, 0, ? FROM destinations WHERE seen_at > ? AND instr(events, ?) > 0`,
      ...[round.id, now, now, data, change.destinationsSince, `"${type}"`],
    );
  }
  return insertEvents(connection, eventRowsOf(change));
}

/** SQLite has one writer at a time anyway, so each event is sealed as it is written. Sets each row's `seq`. */
export function insertEvents(connection: Connection, rows: EventRow[]): EventRow[] {
  if (rows.length === 0) return rows;
  // The counter is past the newest event if that was deleted, and a cursor is never used twice.
  const [last] = connection.all<{ counter: number; seq: number | null; link: string | null }>(
    `SELECT sqlite_sequence.seq AS counter, events.seq, link FROM sqlite_sequence
     LEFT JOIN events ON events.seq = (SELECT max(seq) FROM events) WHERE name = 'events'`,
  );
  let head: ChainHead = { seq: last?.seq ?? CHAIN_START.seq, link: last?.link ?? CHAIN_START.link };
  for (const row of rows) {
    row.seq = Math.max(head.seq, last?.counter ?? 0) + 1;
    const salt = newSalt();
    const seal = sealAfter(head, row.seq, eventDigest(salt, row));
    connection.run(
      `INSERT INTO events (seq, at, owner, thread, gate, round_id, data, salt, link, follows)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[row.seq, row.at, row.owner, row.thread, row.gate, row.round_id, row.data, salt, seal.link, seal.follows],
    );
    head = seal;
  }
  return rows;
}
