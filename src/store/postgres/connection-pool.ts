import { Connection } from "./connection.js";
import { storeError } from "./errors.js";
import type { PooledClient, PostgresPool } from "./pool.js";
import { Session } from "./session.js";
import { TIMEOUTS, within } from "./timeouts.js";

/** Lends the pool's connections, and keeps track of which can still be trusted. */
export class ConnectionPool {
  readonly #pool: PostgresPool;
  readonly #label: string;
  readonly #lastUse = new WeakMap<PooledClient, number>();
  /** Only for a pool of our own. */
  readonly #sessions: WeakMap<PooledClient, Session> | undefined;
  #lastSuccessAt = -Infinity;
  #lastSilenceAt = -Infinity;

  constructor(pool: PostgresPool, label: string, { own }: { own: boolean }) {
    this.#sessions = own ? new WeakMap() : undefined;
    this.#pool = pool;
    this.#label = label;
  }

  /** Rolls back whatever a failure leaves open. */
  async lend<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
    const client = await this.#borrow().catch((error: unknown) => Promise.reject(storeError(this.#label, error)));
    if (!this.#sessions?.has(client)) this.#sessions?.set(client, new Session(client));
    const connection = new Connection(client, this.#label, this.#sessions?.get(client));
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
      if (connection.wentSilent) this.#lastSilenceAt = performance.now();
      connection.release();
    }
  }

  async #borrow(): Promise<PooledClient> {
    for (;;) {
      const client = await this.#nextFree();
      if ((this.#lastUse.get(client) ?? Infinity) >= this.#lastSilenceAt) return client;
      // Whatever cut one connection without a word has probably cut the idle ones, and each would cost a time-out.
      client.unref?.();
      client.release(true);
    }
  }

  /** Waits its turn for as long as the database answers others, so that a burst of work is slow and not refused. */
  async #nextFree(): Promise<PooledClient> {
    const { answerMs } = TIMEOUTS;
    const borrowing = this.#pool.connect();
    do {
      const client = await within(answerMs, borrowing);
      if (client) return client;
    } while (performance.now() - this.#lastSuccessAt < answerMs);
    borrowing.then((client) => client.release()).catch(() => {});
    throw new Error(`its pool had no free connection for ${answerMs} ms`);
  }
}
