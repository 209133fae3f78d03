import { within } from "../../runtime/signals.js";
import { Connection } from "./connection.js";
import { storeError } from "./errors.js";
import { Pipeline } from "./pipeline.js";
import type { PooledClient, PostgresPool } from "./pool.js";
import { TIMEOUTS } from "./timeouts.js";

/** Wraps a `pg` pool, and discards the connections that have probably been cut. */
export class ConnectionPool {
  readonly #pool: PostgresPool;
  readonly #label: string;
  readonly #lastUse = new WeakMap<PooledClient, number>();
  /** Only for a pool of our own. */
  readonly #pipelines: WeakMap<PooledClient, Pipeline> | undefined;
  #lastSuccessAt = -Infinity;
  #lastTimeoutAt = -Infinity;

  constructor(pool: PostgresPool, label: string, { own }: { own: boolean }) {
    this.#pipelines = own ? new WeakMap() : undefined;
    this.#pool = pool;
    this.#label = label;
  }

  /** Rolls back whatever a failure leaves open. */
  async withConnection<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
    const client = await this.#borrow().catch((error: unknown) => Promise.reject(storeError(this.#label, error)));
    if (!this.#pipelines?.has(client)) this.#pipelines?.set(client, new Pipeline(client));
    const connection = new Connection(client, this.#label, this.#pipelines?.get(client));
    try {
      await connection.probe(TIMEOUTS.connectMs);
      const result = await use(connection);
      this.#lastSuccessAt = performance.now();
      return result;
    } catch (error) {
      await connection.rollBack(TIMEOUTS.connectMs);
      throw error;
    } finally {
      this.#lastUse.set(client, performance.now());
      if (connection.timedOut) this.#lastTimeoutAt = performance.now();
      connection.release();
    }
  }

  async #borrow(): Promise<PooledClient> {
    for (;;) {
      const client = await this.#nextFree();
      if ((this.#lastUse.get(client) ?? Infinity) >= this.#lastTimeoutAt) return client;
      // Whatever cut one connection silently has probably cut the idle ones, and each would cost a time-out.
      client.unref?.();
      client.release(true);
    }
  }

  /** Waits for a free connection for as long as the database answers others, so that a burst of work is slow and not refused. */
  async #nextFree(): Promise<PooledClient> {
    const { answerMs } = TIMEOUTS;
    const borrowing = this.#pool.connect();
    do {
      const client = await within(borrowing, answerMs);
      if (client) return client;
    } while (performance.now() - this.#lastSuccessAt < answerMs);
    borrowing.then((client) => client.release()).catch(() => {});
    throw new Error(`its pool had no free connection for ${answerMs} ms`);
  }
}
