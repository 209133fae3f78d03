import { HoldpointError } from "../../core/errors.js";
import { pause } from "../../core/pause.js";
import { requireKnownFormat } from "../format.js";
import { checkParameters } from "../parameters.js";
import type { SqlValue, Transaction, Work } from "../store.js";
import type { Connection } from "./connection.js";
import type { ConnectionPool } from "./connection-pool.js";
import { mayPass } from "./errors.js";
import type { PostgresLocation } from "./location.js";
import { TIMEOUTS } from "./timeouts.js";

const NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/** Every setting is local to the transaction, so that neither a pooler nor the pool's other users see it. */
export function beginning(kind: "read" | "write", schema: string): string {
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

/** Runs each transaction on a client of the pool, and runs it again after a fault that may pass. */
export class Transactions {
  readonly #connections: ConnectionPool;
  readonly #location: PostgresLocation;
  readonly #underWay = new Set<Promise<unknown>>();
  #closed = false;

  constructor(connections: ConnectionPool, location: PostgresLocation) {
    this.#connections = connections;
    this.#location = location;
  }

  async run<Result>(kind: "read" | "write", work: Work<Result>): Promise<Result> {
    if (this.#closed) throw new HoldpointError("closed", "The gate has been closed.");
    const running = this.#persist(() => this.#connections.lend((connection) => this.#transact(connection, kind, work)));
    this.#underWay.add(running);
    return running.finally(() => this.#underWay.delete(running));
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
        if (!mayPass(error) || failedMs >= TIMEOUTS.retryMs) throw error;
        await pause(Math.random() * Math.min(10 + failedMs, 250));
      }
    }
  }

  async #transact<Result>(connection: Connection, kind: "read" | "write", work: Work<Result>): Promise<Result> {
    const { schema, label } = this.#location;
    const { answerMs, connectMs } = TIMEOUTS;
    const opening = `${beginning(kind, schema)}; SELECT ${NOW} AS now, format FROM holdpoint_format`;
    const [start] = await connection.query<{ now: number; format: number }>(opening, [], connectMs);
    if (!start) throw new HoldpointError("store_corrupt", `The store ${label} is corrupt: it has lost its format.`);
    requireKnownFormat(label, start.format);

    const all = async <Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> =>
      connection.query<Row>(sql, checkParameters(parameters), answerMs);
    const tx = {
      now: start.now,
      all,
      run: async (sql, ...parameters) => connection.send(sql, checkParameters(parameters), answerMs),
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
