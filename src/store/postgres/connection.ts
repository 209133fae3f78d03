import type { SqlValue } from "../store.js";
import { storeError } from "./errors.js";
import { within } from "./patience.js";
import type { PooledClient } from "./pool.js";

/** bigint, smallint, integer and numeric. */
const NUMBER_TYPES = new Set([20, 21, 23, 1700]);
// Given with each query, so that the parsers that a program has set for its own queries are neither used nor changed.
const types = { getTypeParser: (type: number) => (NUMBER_TYPES.has(type) ? Number : String) };

type Answer<Row> = { rows: Row[] };

/** A client borrowed from a pool, whose errors are coded and whose silence is noticed. */
export class Connection {
  readonly #client: PooledClient;
  readonly #label: string;
  #broken: unknown;
  wentSilent = false;
  // Without a listener, a connection that breaks between two statements would crash the process.
  readonly #onError = (error: unknown): void => {
    this.#broken ??= error;
  };

  constructor(client: PooledClient, label: string) {
    this.#client = client;
    this.#label = label;
    client.on("error", this.#onError);
  }

  /** Without parameters, `sql` may be several statements, which the server runs unaided. Gives the last one's rows. */
  async query<Row>(sql: string, values: SqlValue[], timeoutMs: number): Promise<Row[]> {
    let count = 0;
    // Unnamed, since a prepared statement would outlive the transaction.
    const config = { text: values.length > 0 ? sql.replaceAll("?", () => `$${++count}`) : sql, values, types };
    try {
      if (this.#broken) throw this.#broken;
      const answer = await within(timeoutMs, this.#client.query(config));
      if (answer) return ([answer].flat().at(-1) as Answer<Row>).rows;
      this.wentSilent = true;
      this.#broken = new Error(`no answer came within ${timeoutMs} ms`);
      throw this.#broken;
    } catch (error) {
      throw storeError(this.#label, error);
    }
  }

  /** A connection that cannot be brought out of its transaction is never lent again. */
  async rollBack(timeoutMs: number): Promise<void> {
    await this.query("ROLLBACK", [], timeoutMs).catch(this.#onError);
  }

  release(): void {
    this.#client.release(this.#broken !== undefined);
    this.#client.off("error", this.#onError);
  }
}
