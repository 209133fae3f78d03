import { setImmediate } from "node:timers/promises";
import { HoldpointError, hasCode } from "../../core/errors.js";
import { type Change, checkChange } from "../change.js";
import type { EventRow, SqlValue } from "../rows.js";
import { checkParameters } from "../sql.js";
import type { Transaction, Work } from "../store.js";
import { applyChange, insertEvents, type Overview, readOverview } from "./commit.js";
import { BUSY_TIMEOUT_MS, backOff, type Connection } from "./connection.js";
import { isBusy } from "./errors.js";
import { readFormat } from "./format.js";

/** Bounds the time for which one commit keeps other processes out. */
const MAX_WRITES_PER_COMMIT = 128;

/** Every transaction checks that the file has not been replaced. A single SELECT trusts a check that is this recent. */
const CHECK_EVERY_MS = 10;

interface Job<Task = Work<unknown>> {
  task: Task;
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
  readonly #committed: (events?: EventRow[]) => void;
  readonly #reads: Job[] = [];
  readonly #writes: Job<Work<unknown> | Change>[] = [];
  readonly #maintenance: Job[] = [];
  #inTransaction = false;
  /** When a transaction last found the file in place and its format known. */
  #checkedAt = -Infinity;
  #draining: Promise<void> | undefined;
  #closed = false;

  constructor(connection: Connection, committed: (events?: EventRow[]) => void) {
    this.#connection = connection;
    this.#committed = committed;
  }

  /** Runs at once, unless it would see an open transaction's changes, or the file is due to be checked. */
  async select<Row>(sql: string, parameters: SqlValue[]): Promise<{ rows: Row[]; now: number }> {
    if (!this.#inTransaction && !this.#closed && performance.now() - this.#checkedAt < CHECK_EVERY_MS) {
      try {
        return { rows: this.#connection.all<Row>(sql, ...checkParameters(parameters)), now: Date.now() };
      } catch {
        // A transaction waits while the database is busy, and finds out whether a newer format is the cause.
      }
    }
    return this.read((tx) => tx.select<Row>(sql, ...parameters));
  }

  async commit(change: Change): Promise<boolean> {
    checkChange(change);
    return this.#enqueue(this.#writes, change);
  }

  read<Result>(work: Work<Result>): Promise<Result> {
    return this.#enqueue(this.#reads, work);
  }

  write<Result>(work: Work<Result>): Promise<Result> {
    return this.#enqueue(this.#writes, work);
  }

  /** For a statement that cannot run inside a transaction. */
  outsideTransaction<Result>(work: Work<Result>): Promise<Result> {
    return this.#enqueue(this.#maintenance, work);
  }

  /** Refuses new work and finishes what is queued. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#draining;
  }

  #enqueue<Task, Result>(queue: Job<Task>[], task: Task): Promise<Result> {
    if (this.#closed) return Promise.reject(new HoldpointError("closed", "The gate has been closed."));
    return new Promise<Result>((resolve, reject) => {
      queue.push({ task, queuedAt: performance.now(), resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async #drain(): Promise<void> {
    do {
      // Lets timers and I/O in, and lets more writes gather.
      await setImmediate();
      if (this.#reads.length > 0) await this.#runReads();
      if (this.#writes.length > 0 && (await this.#takeLock())) await this.#runWrites();
      for (const job of this.#maintenance.splice(0)) await job.task(this.#transaction()).then(job.resolve, job.reject);
    } while (this.#reads.length + this.#writes.length + this.#maintenance.length > 0);
    this.#draining = undefined;
  }

  #transaction(): Transaction {
    const [connection, now] = [this.#connection, Date.now()];
    const all = async <Row>(sql: string, ...parameters: SqlValue[]): Promise<Row[]> =>
      connection.all<Row>(sql, ...checkParameters(parameters));
    return {
      now,
      all,
      lock: all,
      select: async (sql, ...parameters) => ({ rows: await all(sql, ...parameters), now }),
      run: async (sql, ...parameters) => void connection.run(sql, ...checkParameters(parameters)),
      append: async (event) => void insertEvents(connection, [{ ...event, seq: 0 }], readOverview(connection)),
      async commit(change) {
        checkChange(change);
        return applyChange(connection, change, readOverview(connection)) !== undefined;
      },
    };
  }

  /** Those that are queued together share a snapshot, which is taken after each of them was asked for. */
  async #runReads(): Promise<void> {
    const jobs = this.#reads.splice(0);
    this.#inTransaction = true;
    try {
      this.#connection.requireSameFiles();
      await this.#connection.retryWhileBusy(() => {
        this.#connection.run("BEGIN");
        // The first read fixes the snapshot, and is the only one that can find the database busy.
        readFormat(this.#connection);
      });
      for (const job of jobs) {
        try {
          job.resolve(await job.task(this.#transaction()));
        } catch (error) {
          if (isFatal(error)) throw error;
          job.reject(error);
        }
      }
      this.#connection.run("COMMIT");
      this.#checkedAt = performance.now();
    } catch (error) {
      this.#connection.rollBack();
      for (const job of jobs) job.reject(error);
    }
    this.#inTransaction = false;
  }

  /** One try, so that reads go on while another process has the lock. */
  async #takeLock(): Promise<boolean> {
    try {
      this.#connection.run("BEGIN IMMEDIATE");
      this.#inTransaction = true;
      return true;
    } catch (error) {
      const now = performance.now();
      const firstStillWaiting = isBusy(error)
        ? this.#writes.findIndex((job) => now - job.queuedAt < BUSY_TIMEOUT_MS)
        : -1;
      for (const job of this.#writes.splice(0, firstStillWaiting < 0 ? Infinity : firstStillWaiting)) job.reject(error);
      if (this.#writes[0]) await backOff(now - this.#writes[0].queuedAt);
      return false;
    }
  }

  async #runWrites(): Promise<void> {
    const jobs = this.#writes.splice(0, MAX_WRITES_PER_COMMIT);
    // Nobody is answered before the commit, not even with a refusal: it may rest on a write that is then lost.
    const answers: (() => void)[] = [];
    const events: EventRow[] = [];
    try {
      readFormat(this.#connection);
      let overview: Overview | undefined;
      for (const job of jobs) {
        if (typeof job.task === "function") {
          answers.push(await this.#runInSavepoint(job, job.task));
          // It may have written anything.
          overview = undefined;
          continue;
        }
        overview ??= readOverview(this.#connection);
        const written = applyChange(this.#connection, job.task, overview);
        events.push(...(written ?? []));
        answers.push(() => job.resolve(written !== undefined));
      }
      // Last, so that it also catches a file that went while the jobs ran.
      this.#connection.requireSameFiles();
      this.#connection.run("COMMIT");
      this.#checkedAt = performance.now();
    } catch (error) {
      this.#connection.rollBack();
      for (const job of jobs) job.reject(error);
      return;
    } finally {
      this.#inTransaction = false;
    }
    this.#committed(jobs.some(({ task }) => typeof task === "function") ? undefined : events);
    for (const answer of answers) answer();
  }

  /** If the work throws, the rest of the shared commit goes on without it. */
  async #runInSavepoint(job: Job<unknown>, work: Work<unknown>): Promise<() => void> {
    this.#connection.run("SAVEPOINT job");
    try {
      const result = await work(this.#transaction());
      this.#connection.run("RELEASE job");
      return () => job.resolve(result);
    } catch (error) {
      if (isFatal(error)) throw error;
      this.#connection.exec("ROLLBACK TO job; RELEASE job");
      return () => job.reject(error);
    }
  }
}
