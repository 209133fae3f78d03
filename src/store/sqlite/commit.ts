// Applies a `Change` inside a write transaction, which has the database to itself. postgres/commit.ts does the same.
import { CHAIN_START, type ChainHead, eventDigest, newSalt, sealAfter } from "../chain.js";
import { type Change, eventRowsOf } from "../change.js";
import type { EventRow, SqlValue } from "../rows.js";
import type { Connection } from "./connection.js";
import { sharedFactsHold, writeSharedFacts } from "./shared-facts.js";

/** Read once for all the changes that share a transaction, and kept up to date by them. */
export interface Overview {
  /** The newest event. */
  head: ChainHead;
  /** It is past the newest event if that was deleted, since a cursor is never used twice. */
  lastSeq: number;
  hasDestinations: boolean;
  hasPauses: boolean;
}

export function readOverview(connection: Connection): Overview {
  type Row = { seq: number | null; link: string | null; counter: number | null; destinations: number; pauses: number };
  const [{ seq, link, counter, destinations, pauses }] = connection.all<Row>(
    `SELECT max(seq) AS seq, link, (SELECT seq FROM sqlite_sequence WHERE name = 'events') AS counter,
       EXISTS (SELECT 1 FROM destinations) AS destinations, EXISTS (SELECT 1 FROM pauses) AS pauses
     FROM events`,
  ) as [Row];
  const head = { seq: seq ?? CHAIN_START.seq, link: link ?? CHAIN_START.link };
  const lastSeq = Math.max(head.seq, counter ?? 0);
  return { head, lastSeq, hasDestinations: destinations === 1, hasPauses: pauses === 1 };
}

function found(connection: Connection, sql: string, ...values: SqlValue[]): SqlValue | undefined {
  return connection.all<{ found: SqlValue }>(sql, ...values)[0]?.found;
}

/** Whether the thread is as the change expects, and nothing in it has the new round's handle or key. */
function isFree(connection: Connection, { thread, round, roundKey }: Change): boolean {
  const { id, owner, name, isNew } = thread;
  const sql = `SELECT (SELECT id FROM threads WHERE owner = ? AND name = ?) IS ?
    AND NOT EXISTS (SELECT 1 FROM rounds WHERE thread_id = ? AND handle = ?)
    AND NOT EXISTS (SELECT 1 FROM used_keys WHERE owner = ? AND thread = ? AND round_key = ?) AS found`;
  return found(connection, sql, owner, name, isNew ? null : id, id, round.handle, owner, name, roundKey ?? null) === 1;
}

/** Only reads, so that a conflict leaves nothing to undo. */
function factsHold(connection: Connection, { thread, runs, grantsUsed, accounts }: Change): boolean {
  const runData = "SELECT data AS found FROM runs WHERE thread_id = ? AND id = ?";
  return (
    runs.every(({ id, data }) => (found(connection, runData, thread.id, id) ?? data) === data) &&
    grantsUsed.every((id) => found(connection, "SELECT 1 AS found FROM grants WHERE id = ?", id)) &&
    (accounts === undefined ||
      found(connection, "SELECT value AS found FROM settings WHERE name = 'accounts'") === accounts)
  );
}

/** False, with nothing written, if another writer got there first. */
function insertRound(connection: Connection, change: Change): boolean {
  if (!isFree(connection, change)) return false;
  const { thread, round, isTurn } = change;
  const { id, gate, handle, identity, created_at, delivered, version, revision, due_at, data } = round;
  if (thread.isNew)
    connection.run("INSERT INTO threads (id, owner, name) VALUES (?, ?, ?)", thread.id, thread.owner, thread.name);
  connection.run(
    `INSERT INTO rounds (id, thread_id, gate, handle, identity, created_at, delivered, version, revision, due_at, data, is_turn)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, thread.id, gate, handle, identity, created_at, delivered, version, revision, due_at, data, Number(isTurn)],
  );
  return true;
}

/** False, with nothing written, if the row is no longer at that revision. */
function updateRound(connection: Connection, { round, deliveredChanged }: Change, replaces: number): boolean {
  const { id, delivered, version, revision, due_at, data } = round;
  // To set a column, even to the value that it has, is to rewrite its index's page.
  const [sql, ...first]: [string, ...SqlValue[]] = deliveredChanged
    ? [
        "UPDATE rounds SET delivered = ?, version = ?, revision = ?, due_at = ?, data = ? WHERE id = ? AND revision = ?",
        delivered,
      ]
    : ["UPDATE rounds SET version = ?, revision = ?, due_at = ?, data = ? WHERE id = ? AND revision = ?"];
  return connection.run(sql, ...first, version, revision, due_at, data, id, replaces) > 0;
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
export function applyChange(connection: Connection, change: Change, overview: Overview): EventRow[] | undefined {
  const { now, thread, round, replaces } = change;
  const isWritten =
    factsHold(connection, change) &&
    sharedFactsHold(connection, change, overview.hasPauses) &&
    (replaces === undefined ? insertRound(connection, change) : updateRound(connection, change, replaces));
  if (!isWritten) return undefined;
  for (const run of change.runs) {
    const sql = "INSERT INTO runs (thread_id, id, data, changed_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
    connection.run(sql, thread.id, run.id, run.data, now);
  }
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
  for (const { type, data } of overview.hasDestinations ? change.notices : []) {
    connection.run(
      `INSERT INTO outbox (destination, round_id, queued_at, due_at, attempts, data)
       SELECT name, ?, ?, ?, 0, ? FROM destinations WHERE seen_at > ? AND instr(events, ?) > 0`,
      ...[round.id, now, now, data, change.destinationsSince, `"${type}"`],
    );
  }
  return insertEvents(connection, eventRowsOf(change), overview);
}

/** SQLite has one writer at a time anyway, so each event is sealed as it is written. Sets each row's `seq`. */
export function insertEvents(connection: Connection, rows: EventRow[], overview: Overview): EventRow[] {
  for (const row of rows) {
    row.seq = ++overview.lastSeq;
    const salt = newSalt();
    const seal = sealAfter(overview.head, row.seq, eventDigest(salt, row));
    connection.run(
      `INSERT INTO events (seq, at, owner, thread, gate, round_id, data, salt, link, follows)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[row.seq, row.at, row.owner, row.thread, row.gate, row.round_id, row.data, salt, seal.link, seal.follows],
    );
    overview.head = seal;
  }
  return rows;
}
