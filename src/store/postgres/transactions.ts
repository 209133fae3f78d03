import { HoldpointError } from "../../core/errors.js";
import { pause } from "../../core/pause.js";
import { requireKnownFormat } from "../format.js";
import { checkParameters } from "../parameters.js";
import type { SqlValue, Transaction, Work } from "../store.js";
import { Connection } from "./connection.js";
import { mayPass, storeError } from "./errors.js";
import type { PostgresLocation } from "./location.js";
import type { Patience } from "./patience.js";
import type { PooledClient, PostgresPool } from "./pool.js";

const NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/** Every setting is local to the transaction, so that neither a pooler nor the pool's other users see it. */
export function beginning(kind: "read" | "write", schema: string, { lockMs, silentMs }: Patience): string {
  return [
    // A write locks its thread, and must then see what the lock's last holder committed.
    `BEGIN ISOLATION LEVEL ${kind === "read" ? "REPEATABLE READ READ ONLY" : "READ COMMITTED"}`,
    `SET LOCAL search_path = "${schema}", pg_temp`,
    `SET LOCAL lock_timeout = ${lockMs}`,
    `SET LOCAL idle_in_transaction_session_timeout = ${silentMs}`,
    // What is acknowledged must be on disk, even where the database's other users chose speed.
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
  ].join("; ");
}

/** Runs each transaction on a client of the pool, and runs it again after a fault that may pass. */
export class Transactions {
  readonly #pool: PostgresPool;
  readonly #location: PostgresLocation;
  readonly #patience: Patience;
  readonly #underWay = new Set<Promise<unknown>>();
  #lastAnswerAt = 0;
  #closed = false;

  constructor(pool: PostgresPool, location: PostgresLocation, patience: Patience) {
    this.#pool = pool;
    this.#location = location;
    this.#patience = patience;
  }

  async run<Result>(kind: "read" | "write", work: Work<Result>): Promise<Result> {
    if (this.#closed) throw new HoldpointError("closed", "The gate has been closed.");
    const running = this.#persist(() => this.once((connection) => this.#transact(connection, kind, work)));
    this.#underWay.add(running);
    return running.finally(() => this.#underWay.delete(running));
  }

  /** Lends a connection, and rolls back whatever a failure leaves open. */
  async once<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
    const connection = new Connection(await this.#borrow(), this.#location.label);
    try {
      return await use(connection);
    } catch (error) {
      await connection.rollBack(this.#patience.connectMs);
      throw error;
    } finally {
      connection.release();
    }
  }

  /** Refuses new work and finishes what is under way. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#underWay);
  }

  /**
   * A connection lost during COMMIT leaves it open whether the write was kept. The work then finds out for itself
   * as it runs again. Asking for the transaction's status would not do: after a crash, its number can be reused.
   */
  async #persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    let failingSince: number | undefined;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        failingSince ??= performance.now();
        const failedMs = performance.now() - failingSince;
        if (!mayPass(error) || failedMs >= this.#patience.retryMs) throw error;
        await pause(Math.random() * Math.min(10 + failedMs, 250));
      }
    }
  }

  /** Waits its turn for as long as the database answers others, so that a burst of work is slow and not refused. */
  async #borrow(): Promise<PooledClient> {
    const { answerMs } = this.#patience;
    const over = new AbortController();
    try {
      const borrowing = this.#pool.connect();
      do {
        const client = await Promise.race([borrowing, pause(answerMs, over.signal)]);
        if (client) return client;
      } while (performance.now() - this.#lastAnswerAt < answerMs);
      borrowing.then((client) => client.release()).catch(() => {});
      throw new Error(`its pool had no free connection for ${answerMs} ms`);
    } catch (error) {
      throw storeError(this.#location.label, error);
    } finally {
      over.abort();
    }
  }

  async #transact<Result>(connection: Connection, kind: "read" | "write", work: Work<Result>): Promise<Result> {
    const { schema, label } = this.#location;
    const { answerMs, connectMs } = this.#patience;
    const opening = `${beginning(kind, schema, this.#patience)}; SELECT ${NOW} AS now, format FROM holdpoint_format`;
    const [start] = await connection.query<{ now: number; format: number }>(opening, [], connectMs);
    if (!start) throw new HoldpointError("store_corrupt", `The store ${label} is corrupt: it has lost its format.`);
    this.#lastAnswerAt = performance.now();
    requireKnownFormat(label, start.format);

    const all = async <Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> =>
      connection.query<Row>(sql, checkParameters(parameters), answerMs);
    const tx = {
      now: start.now,
      all,
      run: async (sql, ...parameters) => void (await all(sql, ...parameters)),
      hold: (sql, ...parameters) => all(`${sql} FOR KEY SHARE`, ...parameters),
      async lock<Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> {
        // In the outer query, so that the clock is read once the lock is ours.
        const locking = `WITH locked AS MATERIALIZED (${sql} FOR UPDATE) SELECT *, ${NOW} AS locked_at FROM locked`;
        const rows = await all<Row & { locked_at: number }>(locking, ...parameters);
        tx.now = rows.at(-1)?.locked_at ?? tx.now;
        return rows;
      },
    } satisfies Transaction;
    const result = await work(tx);
    // A transaction in which a statement failed would take a bare COMMIT for a ROLLBACK, and report no error.
    await connection.query("SELECT 1; COMMIT", [], answerMs);
    return result;
  }
}
