import { HoldpointError, hasCode } from "../../core/errors.js";
import { unsealed } from "../chain.js";
import { type Change, checkChange } from "../change.js";
import { MIGRATIONS, requireKnownFormat } from "../migrations/migrations.js";
import type { SqlValue } from "../rows.js";
import { checkParameters } from "../sql.js";
import type { Transaction, Work } from "../store.js";
import { sealTrail } from "../trail.js";
import { APPLIED } from "./commit.js";
import { CommitQueue, type Committed, changeAsJson } from "./commit-queue.js";
import type { Connection } from "./connection.js";
import type { ConnectionPool } from "./connection-pool.js";
import { isTransient } from "./errors.js";
import type { PostgresLocation } from "./location.js";
import { Sealer } from "./sealer.js";
import { TIMEOUTS, withRetries } from "./timeouts.js";

const NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

const CLOCK_TRUSTED_MS = 1000;

/** Every setting is local to the transaction, so that neither a pooler nor the pool's other users see it. */
export function beginStatement(kind: "read" | "write", schema: string): string {
  return [
    // A write locks its thread, and must then see what the lock's last holder committed.
    `BEGIN ISOLATION LEVEL ${kind === "read" ? "REPEATABLE READ READ ONLY" : "READ COMMITTED"}`,
    `SET LOCAL search_path = "${schema}", pg_temp`,
    `SET LOCAL lock_timeout = ${TIMEOUTS.lockMs}`,
    `SET LOCAL idle_in_transaction_session_timeout = ${TIMEOUTS.silentMs}`,
    // What is acknowledged must be on disk, even where the database's other users chose speed.
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
  ].join("; ");
}

/** What each statement that stands alone also selects. */
type Stamp = { store_now: number; store_format: number };

/** Runs each statement or transaction on a client of the pool, and runs it again after a transient error. */
export class Transactions {
  readonly #connections: ConnectionPool;
  readonly #location: PostgresLocation;
  readonly #inFlight = new Set<Promise<unknown>>();
  /** The database's clock in its latest reply, and ours when that came. */
  #lastReading = { store: 0, wall: -Infinity, steady: -Infinity };
  // Sealing is tried once, since the sealer reschedules itself, and a database that is away must not hold up `close`.
  readonly #sealer = new Sealer(() =>
    sealTrail({
      write: (work) => this.#connections.withConnection((connection) => this.#transact(connection, "write", work)),
    }),
  );
  readonly #commits = new CommitQueue({
    commit: (changes, onTry) => this.#commitChanges(changes, onTry),
    hasRevision: async ({ id, revision }) =>
      (await this.#select("SELECT id FROM rounds WHERE id = ? AND revision = ?", [id, revision])).rows.length > 0,
  });
  /** What a commit of changes sends with NOTIFY. */
  readonly #notice: string;
  #closed = false;

  constructor(connections: ConnectionPool, location: PostgresLocation, notice: string) {
    this.#notice = notice;
    this.#connections = connections;
    this.#location = location;
  }

  /** One round trip. */
  select<Row>(sql: string, parameters: SqlValue[]): Promise<{ rows: Row[]; now: number }> {
    return this.#accept(() => this.#select<Row>(sql, parameters));
  }

  /** Outside a transaction no search path can be set, so each table is named with its schema. */
  async #select<Row>(sql: string, parameters: SqlValue[]): Promise<{ rows: Row[]; now: number }> {
    const { schema } = this.#location;
    const qualified = sql.replace(/\b(FROM|JOIN) (?=[a-z])/g, `$1 "${schema}".`);
    const stamped = `SELECT found.*, ${NOW} AS store_now, format AS store_format FROM "${schema}".holdpoint_format
      LEFT JOIN (SELECT 1 AS store_row, * FROM (${qualified}) AS given) AS found ON true`;
    let tries = 0;
    // A first time-out is more likely a dead connection than a slow query.
    const timeoutMs = (): number => (tries++ === 0 ? TIMEOUTS.connectMs : TIMEOUTS.answerMs);
    type Found = Row & { store_row: number | null };
    const rows = await this.#statement<Found>(stamped, checkParameters(parameters), timeoutMs);
    return { rows: rows[0].store_row === null ? [] : rows, now: rows[0].store_now };
  }

  /** One round trip, which it may share with others. */
  commit(change: Change): Promise<Committed> {
    return this.#accept(async () => {
      checkChange(change);
      const committed = await this.#commits.commit(change);
      if (change.events.length > 0) this.#sealer.schedule();
      return committed;
    });
  }

  /**
   * The database's clock, estimated from its latest reply and never ahead of it. Both local clocks must show that reply
   * to be recent, since the monotonic one stops while the machine sleeps and the wall clock can be set.
   */
  clock(): number | undefined {
    const { store, wall, steady } = this.#lastReading;
    const elapsedMs = performance.now() - steady;
    return Math.max(elapsedMs, Math.abs(Date.now() - wall)) < CLOCK_TRUSTED_MS
      ? store + Math.floor(elapsedMs)
      : undefined;
  }

  run<Result>(kind: "read" | "write", work: Work<Result>): Promise<Result> {
    return this.#accept(() => this.#withRetriedConnection((connection) => this.#transact(connection, kind, work)));
  }

  /** Refuses new work and finishes what is under way. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#inFlight);
    await this.#sealer.close();
  }

  /** `close` waits for all of the work, which may take several statements: a change can be sent again on its own. */
  async #accept<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new HoldpointError("closed", "The gate has been closed.");
    const running = work();
    this.#inFlight.add(running);
    return running.finally(() => this.#inFlight.delete(running));
  }

  async #commitChanges(changes: string, onTry: () => void): Promise<string> {
    const { schema } = this.#location;
    const sql = `SELECT ${NOW} AS store_now, format AS store_format, CASE WHEN format = ${MIGRATIONS.length}
      THEN "${schema}".commit_changes(?::jsonb, ?, ?, ?) END AS outcomes FROM "${schema}".holdpoint_format`;
    const parameters = [changes, schema, String(TIMEOUTS.lockMs), this.#notice];
    const [{ outcomes }] = await this.#statement<{ outcomes: string | null }>(sql, parameters, () => {
      onTry();
      return TIMEOUTS.answerMs;
    });
    return outcomes ?? "";
  }

  async #statement<Row>(sql: string, values: SqlValue[], timeoutMs: () => number): Promise<[Row & Stamp, ...Row[]]> {
    try {
      const rows = await this.#withRetriedConnection((connection) =>
        connection.query<Row & Stamp>(sql, values, timeoutMs()),
      );
      this.#checkFormat(rows[0]);
      this.#lastReading = { store: rows[0].store_now, wall: Date.now(), steady: performance.now() };
      return rows as [Row & Stamp];
    } catch (error) {
      // A table that is missing may have gone with a newer format, which a transaction reports before all else.
      if (hasCode(error, "store_corrupt")) await this.run("read", async () => {});
      throw error;
    }
  }

  #checkFormat(stamp: Stamp | undefined): asserts stamp is Stamp {
    const { label } = this.#location;
    if (!stamp) throw new HoldpointError("store_corrupt", `The store ${label} is corrupt: it has lost its format.`);
    requireKnownFormat(label, stamp.store_format);
  }

  #withRetriedConnection<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
    // A connection lost during COMMIT leaves it open whether the write was kept. The work then finds out for itself
    // as it runs again. Asking for the transaction's status would not do: after a crash, its number can be reused.
    return withRetries(() => this.#connections.withConnection(use), isTransient);
  }

  async #transact<Result>(connection: Connection, kind: "read" | "write", work: Work<Result>): Promise<Result> {
    const { schema } = this.#location;
    const { answerMs, connectMs } = TIMEOUTS;
    const opening = `${beginStatement(kind, schema)}; SELECT ${NOW} AS store_now, format AS store_format FROM holdpoint_format`;
    const [start] = await connection.query<Stamp>(opening, [], connectMs);
    this.#checkFormat(start);

    const all = async <Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> =>
      connection.query<Row>(sql, checkParameters(parameters), answerMs);
    let hasEvents = false;
    const tx: Transaction & { now: number } = {
      now: start.store_now,
      all,
      run: async (sql, ...parameters) => connection.send(sql, checkParameters(parameters), answerMs),
      select: async (sql, ...parameters) => ({ rows: await all(sql, ...parameters), now: tx.now }),
      append(event) {
        hasEvents = true;
        const { salt, digest } = unsealed(event);
        return tx.run(
          "INSERT INTO events (at, owner, thread, gate, round_id, data, salt, digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
          ...[event.at, event.owner, event.thread, event.gate, event.round_id, event.data, salt, digest],
        );
      },
      async commit(change) {
        checkChange(change);
        hasEvents = true;
        const sql = "SELECT commit_changes(?::jsonb, ?, ?, NULL) AS outcome";
        const [row] = await all<{ outcome: string }>(sql, `[${changeAsJson(change)}]`, schema, String(TIMEOUTS.lockMs));
        return row?.outcome.startsWith(APPLIED) === true;
      },
      async lock<Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> {
        // In the outer query, so that the clock is read once the lock is ours.
        const locking = `WITH locked AS MATERIALIZED (${sql} FOR UPDATE) SELECT *, ${NOW} AS locked_at FROM locked`;
        const rows = await all<Row & { locked_at: number }>(locking, ...parameters);
        tx.now = rows.at(-1)?.locked_at ?? tx.now;
        return rows;
      },
    };
    const result = await work(tx);
    // A transaction in which a statement failed would take a bare COMMIT for a ROLLBACK, and report no error.
    await connection.query("SELECT 1; COMMIT", [], answerMs);
    if (hasEvents) this.#sealer.schedule();
    return result;
  }
}
