import { setImmediate } from "node:timers/promises";
import { HoldpointError, hasCode } from "../../core/errors.js";
import { checkParameters } from "../parameters.js";
import type { EventRow, SqlValue, Transaction, Work } from "../store.js";
import { BUSY_TIMEOUT_MS, backOff, type Connection } from "./connection.js";
import { isBusy } from "./errors.js";
import { readFormat } from "./format.js";

/** Bounds the time for which one commit keeps other processes out. */
const MOST_WRITES_PER_COMMIT = 128;

interface Job {
  work: Work<unknown>;
  queuedAt: number;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** After a fault of its own, SQLite may have dropped the whole transaction. */
function isFatal(error: unknown): boolean {
  return hasCode(error, "store_unavailable", "store_corrupt");
}

/** Runs transactions one at a time on one connection. Writes that are queued together share a commit. */
export class TransactionQueue {
  readonly #connection: Connection;
  readonly #committed: (events: EventRow[]) => void;
  readonly #reads: Job[] = [];
  readonly #writes: Job[] = [];
  readonly #chores: Job[] = [];
  /** Of the commit under way. */
  #events: EventRow[] = [];
  #draining: Promise<void> | undefined;
  #closed = false;

  readonly #alone: Transaction["alone"] = {
    inserted: (events) => {
      let seq = this.#connection.lastRowId - events.length;
      for (const event of events) this.#events.push(Object.assign(event, { seq: ++seq }));
    },
  };

  constructor(connection: Connection, committed: (events: EventRow[]) => void) {
    this.#connection = connection;
    this.#committed = committed;
  }

  read<Result>(work: Work<Result>): Promise<Result> {
    return this.#enqueue(this.#reads, work);
  }

  write<Result>(work: Work<Result>): Promise<Result> {
    return this.#enqueue(this.#writes, work);
  }

  /** For a statement that cannot run inside a transaction. */
  between<Result>(work: Work<Result>): Promise<Result> {
    return this.#enqueue(this.#chores, work);
  }

  /** Refuses new work and finishes what is queued. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#draining;
  }

  #enqueue<Result>(queue: Job[], work: Work<Result>): Promise<Result> {
    if (this.#closed) return Promise.reject(new HoldpointError("closed", "The gate has been closed."));
    return new Promise<Result>((resolve, reject) => {
      queue.push({ work, queuedAt: performance.now(), resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async #drain(): Promise<void> {
    do {
      // Lets timers and I/O in, and lets more writes gather.
      await setImmediate();
      if (this.#reads.length > 0) await this.#runReads();
      if (this.#writes.length > 0 && (await this.#takeLock())) await this.#runWrites();
      for (const job of this.#chores.splice(0)) await job.work(this.#transaction()).then(job.resolve, job.reject);
    } while (this.#reads.length + this.#writes.length + this.#chores.length > 0);
    this.#draining = undefined;
  }

  #transaction(): Transaction {
    const connection = this.#connection;
    const all = async <Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> =>
      connection.all<Row>(sql, ...checkParameters(parameters));
    return {
      now: Date.now(),
      all,
      run: async (sql, ...parameters) => connection.run(sql, ...checkParameters(parameters)),
      lock: all,
      hold: all,
      alone: this.#alone,
    };
  }

  /** Those that are queued together share a snapshot, which is taken after each of them was asked for. */
  async #runReads(): Promise<void> {
    const jobs = this.#reads.splice(0);
    try {
      this.#connection.requireSameFiles();
      await this.#connection.whenFree(() => {
        this.#connection.run("BEGIN");
        // The first read fixes the snapshot, and is the only one that can find the database busy.
        readFormat(this.#connection);
      });
      for (const job of jobs) {
        try {
          job.resolve(await job.work(this.#transaction()));
        } catch (error) {
          if (isFatal(error)) throw error;
          job.reject(error);
        }
      }
      this.#connection.run("COMMIT");
    } catch (error) {
      this.#connection.rollBack();
      for (const job of jobs) job.reject(error);
    }
  }

  /** One try, so that reads go on while another process has the lock. */
  async #takeLock(): Promise<boolean> {
    try {
      this.#connection.run("BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      const now = performance.now();
      const patient = isBusy(error) ? this.#writes.findIndex((job) => now - job.queuedAt < BUSY_TIMEOUT_MS) : -1;
      for (const job of this.#writes.splice(0, patient < 0 ? Infinity : patient)) job.reject(error);
      if (this.#writes[0]) await backOff(now - this.#writes[0].queuedAt);
      return false;
    }
  }

  async #runWrites(): Promise<void> {
    const jobs = this.#writes.splice(0, MOST_WRITES_PER_COMMIT);
    // Nobody is answered before the commit, not even with a refusal: it may rest on a write that is then lost.
    const answers: (() => void)[] = [];
    this.#events = [];
    try {
      readFormat(this.#connection);
      // One alone needs no savepoint, which copies each page that it changes.
      for (const job of jobs) answers.push(await (jobs.length > 1 ? this.#runGuarded(job) : this.#run(job)));
      // Last, so that it also catches a file that went while the jobs ran.
      this.#connection.requireSameFiles();
      this.#connection.run("COMMIT");
    } catch (error) {
      this.#connection.rollBack();
      for (const job of jobs) job.reject(error);
      return;
    }
    for (const answer of answers) answer();
    this.#committed(this.#events.splice(0));
  }

  async #run(job: Job): Promise<() => void> {
    const result = await job.work(this.#transaction());
    return () => job.resolve(result);
  }

  async #runGuarded(job: Job): Promise<() => void> {
    const eventsBefore = this.#events.length;
    this.#connection.run("SAVEPOINT job");
    try {
      const answer = await this.#run(job);
      this.#connection.run("RELEASE job");
      return answer;
    } catch (error) {
      if (isFatal(error)) throw error;
      this.#connection.exec("ROLLBACK TO job; RELEASE job");
      this.#events.length = eventsBefore;
      return () => job.reject(error);
    }
  }
}
