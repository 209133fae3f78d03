import { within } from "../../runtime/signals.js";
import type { SqlValue } from "../rows.js";
import { storeError } from "./errors.js";
import { isDirect, type Pipeline } from "./pipeline.js";
import type { PooledClient } from "./pool.js";

/** bigint, smallint, integer and numeric. */
const NUMBER_TYPES = new Set([20, 21, 23, 1700]);
// Given with each query, so that the parsers that a program has set for its own queries are neither used nor changed.
const types = { getTypeParser: (type: number) => (NUMBER_TYPES.has(type) ? Number : String) };

/** Bounds the pipelined statements, since each one's time-out runs from when it was sent. */
const MAX_PIPELINED = 32;

type Answer<Row> = { rows: Row[] };

/** A client borrowed from a pool, with time-outs, and with its errors turned into `HoldpointError`s. */
export class Connection {
  readonly #client: PooledClient;
  readonly #label: string;
  readonly #pipeline: Pipeline | undefined;
  /** The statements sent ahead. */
  readonly #unanswered: Promise<unknown>[] = [];
  #broken: unknown;
  timedOut = false;
  // Without a listener, a connection that breaks between two statements would crash the process.
  readonly #onError = (error: unknown): void => {
    this.#broken ??= error;
  };

  constructor(client: PooledClient, label: string, pipeline?: Pipeline) {
    this.#pipeline = pipeline;
    this.#client = client;
    this.#label = label;
    client.on("error", this.#onError);
  }

  /** Without parameters, `sql` may be several statements, which the server runs unaided. Gives the last one's rows. */
  async query<Row>(sql: string, values: SqlValue[], timeoutMs: number): Promise<Row[]> {
    const answering = this.#ask<Row>(sql, values, timeoutMs);
    // The first to fail is the cause, and the rest fail because of it.
    if (this.#unanswered.length > 0) await Promise.all([...this.#unanswered.splice(0), answering]);
    return answering;
  }

  /** For a statement with no rows. Where it can be sent ahead, its failure is that of the next query. */
  async send(sql: string, values: SqlValue[], timeoutMs: number): Promise<void> {
    const answering = this.#ask(sql, values, timeoutMs);
    if (!this.#pipeline) return void (await answering);
    answering.catch(() => {});
    this.#unanswered.push(answering);
    if (this.#unanswered.length >= MAX_PIPELINED) await Promise.all(this.#unanswered.splice(0));
  }

  /** Finds out, once for each connection of our own, whether statements may be prepared on it. */
  async probe(timeoutMs: number): Promise<void> {
    if (this.#pipeline) this.#pipeline.direct ??= await this.#answer(() => isDirect(this.#client), timeoutMs);
  }

  async #ask<Row>(sql: string, values: SqlValue[], timeoutMs: number): Promise<Row[]> {
    let count = 0;
    const text = values.length > 0 ? sql.replaceAll("?", () => `$${++count}`) : sql;
    const isOneStatement = values.length > 0 || /^SELECT [^;]*$/.test(sql);
    const config = { text, values, types, name: isOneStatement ? this.#pipeline?.preparedName(sql) : undefined };
    this.#pipeline?.cork();
    const answer = await this.#answer(() => this.#client.query(config), timeoutMs);
    return ((Array.isArray(answer) ? answer.at(-1) : answer) as Answer<Row>).rows;
  }

  async #answer<Value>(ask: () => Promise<Value>, timeoutMs: number): Promise<Value> {
    try {
      if (this.#broken) throw this.#broken;
      const answer = await within(ask(), timeoutMs);
      if (answer !== undefined) return answer;
      this.timedOut = true;
      this.#broken ??= new Error(`no answer came within ${timeoutMs} ms`);
      throw this.#broken;
    } catch (error) {
      throw storeError(this.#label, error);
    }
  }

  /** A connection that cannot be brought out of its transaction is never reused. */
  async rollBack(timeoutMs: number): Promise<void> {
    // One of them may still wait for a lock, which is no sign of a broken connection.
    await Promise.allSettled(this.#unanswered.splice(0));
    await this.query("ROLLBACK", [], timeoutMs).catch(this.#onError);
  }

  release(): void {
    this.#client.release(this.#broken !== undefined);
    if (this.#broken) this.#pipeline?.destroy();
    else this.#client.off("error", this.#onError);
  }
}
